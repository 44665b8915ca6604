{# The whole script for a table of students, to include in a page. #}
{% include "reports/search.js" %}
{% include "reports/table.js" %}
