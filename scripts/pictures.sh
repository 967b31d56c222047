#!/bin/sh
# Draws the sample report and the tutorial's pictures. `make docs` runs it, after the demo.
set -eu
confusion=.venv/bin/confusion

cp reports/report.pdf reports/sample.pdf
pdftoppm -png -r 100 -singlefile reports/sample.pdf reports/sample

printf 'actual,cat,dog\ncat,0,5\ndog,0,95\n' |
    $confusion report - --matrix-rows actual -o docs/pictures/pets.png >/dev/null
$confusion report reports/synthetic_screening.csv --actual diagnosis --predicted screening \
    --positive diabetic --by clinic --title "Screening audit" --as-of 2026-03-31 \
    -o reports/audit.pdf >/dev/null
pdftoppm -png -r 90 -singlefile reports/audit.pdf docs/pictures/audit
rm reports/audit.pdf
