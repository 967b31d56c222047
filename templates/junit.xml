<?xml version="1.0" encoding="UTF-8"?>
{# A check that could not be decided is an error: skipped tests would show as green. #}
<testsuites name="{{ page.title }}">
{% for suite in page.suites %}
  <testsuite name="{{ suite.name }}" tests="{{ suite.cases | length }}" failures="{{ suite.count("fail") }}" errors="{{ suite.count("undetermined", "error") }}" skipped="{{ suite.count("skipped") }}">
{% for case in suite.cases %}
    <testcase classname="{{ suite.classname }}" name="{{ case.name }}">
{% if case.status == "fail" %}
      <failure message="{{ case.text }}">{{ suite.name }}
{{ case.text }}</failure>
{% elif case.status in ("undetermined", "error") %}
      <error type="{{ case.status }}" message="{{ case.text }}">{{ suite.name }}
{{ case.text }}</error>
{% elif case.status == "skipped" %}
      <skipped message="{{ case.text }}"/>
{% else %}
      <system-out>{{ "Warning: " if case.status == "warn" }}{{ case.text }}</system-out>
{% endif %}
    </testcase>
{% endfor %}
  </testsuite>
{% endfor %}
</testsuites>
