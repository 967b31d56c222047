import pytest

from confusion._base.text import aligned, amount, decimal, exact, percent, printable


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (percent(0.99996), ">99.9%"),
        (percent(0.00004), "<0.1%"),
        (percent(0.996, 0), ">99%"),
        (decimal(0.99996), ">0.999"),
        (decimal(-0.00004), ">−0.001"),
        (amount(150.0), "150"),
        (amount(1e16), "10,000,000,000,000,000"),
        (exact(1e-7), "0.0000001"),
    ],
)
def test_numbers_never_round_to_all_or_nothing_and_have_no_exponent(text, expected):
    assert text == expected


def test_control_and_direction_characters_are_spelled_out():
    assert printable("a\r\n\u202eb 猫") == "a\\r\\n\\u202eb 猫"


def test_wide_characters_take_two_columns():
    assert aligned([["猫", "1"], ["abc", "22"]]) == "猫    1\nabc  22"
