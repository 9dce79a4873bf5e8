<?xml version="1.0" encoding="UTF-8"?>
{% set failures = findings|selectattr("fails")|list|length %}
{% set errors = campaigns|rejectattr("judged")|list|length %}
{% set counts %}tests="{{ campaigns|length + findings|length }}" failures="{{ failures }}" errors="{{ errors }}" time="{{ seconds|round(3) }}"{% endset %}
<testsuites name="lockstep" {{ counts }}>
  <testsuite name="lockstep" {{ counts }} skipped="{{ findings|length - failures }}">
    {% for campaign in campaigns %}
    <testcase classname="campaigns" name="{{ campaign.folder }}" time="{{ campaign.seconds|round(3) }}">
      {% if not campaign.judged %}
      <error message="no function was judged"/>
      {% endif %}
      <system-out>{{ campaign.verdicts }}</system-out>
    </testcase>
    {% endfor %}
    {% for entry in findings %}
    <testcase classname="findings" name="{{ entry.finding.id }}">
      {% if entry.fails %}
      <failure type="{{ entry.finding.verdict }}" message="{{ entry.title }} (hits: {{ entry.hits }})">{{ entry.report }}</failure>
      {% else %}
      <skipped message="{{ entry.state }}: {{ entry.title }}"/>
      {% endif %}
    </testcase>
    {% endfor %}
  </testsuite>
</testsuites>
