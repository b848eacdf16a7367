{# The body of a Word document, its page, styles, footer and settings. Word measures in twentieths of a point. #}
{% macro twips(points) %}{{ (20 * points) | int }}{% endmacro %}
{% macro line(side, size, colour, style="single", space=0) %}<w:{{ side }} w:val="{{ style }}" w:sz="{{ size }}" w:space="{{ space }}" w:color="{{ colours[colour] }}"/>{% endmacro %}
{% macro band(colour="band") %}<w:shd w:val="clear" w:color="auto" w:fill="{{ colours[colour] }}"/>{% endmacro %}

{# Right-to-left scripts take their weight, slant and size from the settings that end in Cs. #}
{% macro run(text, styles=(), size=0) %}
<w:r><w:rPr>
  {% if "bold" in styles or "axis" in styles or "claimed" in styles or "name" in styles %}<w:b/><w:bCs/>{% endif %}
  {% if "italic" in styles or "outside" in styles %}<w:i/><w:iCs/>{% endif %}
  {% if "name" in styles %}<w:color w:val="{{ colours.accent }}"/>{% endif %}
  {% if size %}<w:sz w:val="{{ (2 * size) | int }}"/><w:szCs w:val="{{ (2 * size) | int }}"/>{% endif %}
  {% if "worked" in styles %}<w:u w:val="single"/>{% endif %}
  {% if "raised" in styles %}<w:vertAlign w:val="superscript"/>{% endif %}
</w:rPr><w:t xml:space="preserve">{{ text }}</w:t></w:r>
{% endmacro %}

{% macro paragraph(style, keep=false) %}
<w:p><w:pPr><w:pStyle w:val="{{ style }}"/>{% if keep %}<w:keepNext/>{% endif %}
  {% if style == "Worked" %}<w:pBdr>{{ line("left", 16, "rule", space=5) }}</w:pBdr><w:ind w:left="140"/>{% endif %}
  {% if style == "Answer" %}<w:keepLines/><w:pBdr>{% for side in ("top", "left", "bottom", "right") %}{{ line(side, 4, "band", space=6) }}{% endfor %}</w:pBdr>{{ band() }}<w:ind w:left="130" w:right="130"/>{% endif %}
</w:pPr>{{ caller() }}</w:p>
{% endmacro %}

{% macro cell(width, text, styles, align, keep, size=0) %}
<w:tc><w:tcPr><w:tcW w:w="{{ twips(width) }}" w:type="dxa"/>{{ caller() }}<w:vAlign w:val="center"/></w:tcPr>
<w:p><w:pPr><w:pStyle w:val="Figures"/>{% if keep %}<w:keepNext/>{% endif %}<w:jc w:val="{{ align }}"/></w:pPr>{{ run(text, styles, size) }}</w:p></w:tc>
{% endmacro %}

{# A thin paragraph follows each table, or Word would join it to the next. #}
{% macro table(widths, margin, keep) %}
<w:tbl><w:tblPr><w:tblW w:w="{{ twips(widths | sum) }}" w:type="dxa"/><w:tblLayout w:type="fixed"/>
<w:tblCellMar><w:top w:w="10" w:type="dxa"/><w:left w:w="0" w:type="dxa"/><w:bottom w:w="10" w:type="dxa"/><w:right w:w="{{ twips(margin) }}" w:type="dxa"/></w:tblCellMar></w:tblPr>
<w:tblGrid>{% for width in widths %}<w:gridCol w:w="{{ twips(width) }}"/>{% endfor %}</w:tblGrid>{{ caller() }}</w:tbl>
<w:p><w:pPr>{% if keep %}<w:keepNext/>{% endif %}<w:spacing w:after="0" w:line="100" w:lineRule="exact"/></w:pPr></w:p>
{% endmacro %}

{% macro listing(part, keep) %}
{% set columns = widths(part) %}
{% call table(columns, 6, keep) %}
  {% for texts in [part.header] + part.rows | list %}{% set row = loop %}
<w:tr><w:trPr><w:cantSplit/>{% if row.first %}<w:tblHeader/>{% endif %}</w:trPr>
    {% for text in texts %}
      {% call cell(columns[loop.index0], text, ("bold",) if row.first else (), "left" if loop.index0 in part.word_columns else "right", row.length < 28 and (keep or not row.last)) %}
<w:tcBorders>{{ line("bottom", 4, "ink" if row.first else "band") }}</w:tcBorders>
      {% endcall %}
    {% endfor %}
</w:tr>
  {% endfor %}
{% endcall %}
{% endmacro %}

{% macro matrix(part, keep) %}
{% set turned_width = 18 if part.down else 0 %}
{% set size, columns, gap = fitted(part, turned_width) %}
{% if part.caption %}{% call paragraph("Note", true) %}{{ run(part.caption) }}{% endcall %}{% endif %}
{% call table(([turned_width] if part.down else []) + columns, gap / 2 - 0.6 if gap > 1.2 else 0, keep) %}
  {% if part.across %}
<w:tr>{% call cell(turned_width + columns | sum, part.across, ("name",), "center", true) %}<w:gridSpan w:val="{{ columns | length + 1 }}"/>{% endcall %}</w:tr>
  {% endif %}
  {% for cells in part.rows %}{% set row = loop %}
<w:tr><w:trPr><w:cantSplit/></w:trPr>
    {% if part.down %}
      {% call cell(turned_width, part.down if row.first else "", ("name",), "center", keep or not row.last) %}
<w:vMerge w:val="{{ 'restart' if row.first else 'continue' }}"/><w:tcMar><w:right w:w="0" w:type="dxa"/></w:tcMar><w:textDirection w:val="btLr"/>
      {% endcall %}
    {% endif %}
    {% for each in cells %}
      {% call cell(columns[loop.index0], "......" if "blank" in each.roles else each.text, each.roles, "right", keep or not row.last, size) %}
        {% if "diagonal" in each.roles %}<w:tcBorders>{% for side in ("top", "left", "bottom", "right") %}{{ line(side, 6, "ink") }}{% endfor %}</w:tcBorders>{% endif %}
        {% if "axis" in each.roles or "sum" in each.roles %}{{ band() }}{% elif "diagonal" in each.roles %}{{ band("diagonal_fill") }}{% endif %}
      {% endcall %}
    {% endfor %}
</w:tr>
  {% endfor %}
{% endcall %}
{% endmacro %}

{% macro field(name) %}<w:fldSimple w:instr="{{ name }}">{{ run("1") }}</w:fldSimple>{% endmacro %}

<parts xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:body>
{% for style, text in (("Note", document.course), ("Title", document.title), ("Note", document.subtitle)) if text %}
  {% call paragraph(style) %}{{ run(text) }}{% endcall %}
{% endfor %}
{% for passage in document.passages %}
  {% if passage.heading %}
<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>{{ run(passage.heading) }}</w:p>
  {% elif not loop.first %}<w:p/>
  {% endif %}
  {% for part in passage.in_one_column() %}
    {% set keep = not loop.last and (passage.together or part.kind == "Text" and (loop.nextitem.kind != "Text" or loop.index < 3 and loop.revindex > 2)) %}
    {% if part.kind == "Text" %}
      {% call paragraph("Normal" if part.style == "body" else part.style | title, keep) %}{% for text, style in part.runs %}{{ run(text, (style,)) }}{% endfor %}{% endcall %}
    {% elif part.kind == "Listing" %}{{ listing(part, keep) }}
    {% elif part.kind == "Matrix" %}{{ matrix(part, keep) }}
    {% elif part.kind == "Lines" %}
      {% for _ in range(part.count) %}
<w:p><w:pPr>{% if not loop.last %}<w:keepNext/>{% endif %}<w:tabs><w:tab w:val="right" w:leader="dot" w:pos="10200"/></w:tabs><w:spacing w:before="120"/></w:pPr><w:r><w:tab/></w:r></w:p>
      {% endfor %}
    {% else %}
      {# Tables inside tables are hard to edit, so only charts stay side by side, in one paragraph. #}
      {% if loop.first or loop.previtem.kind != "Chart" %}<w:p><w:pPr>{% if keep %}<w:keepNext/>{% endif %}<w:textAlignment w:val="top"/></w:pPr>{% endif %}
<w:r><w:drawing>{{ picture(part) | safe }}</w:drawing></w:r>
      {% if loop.last or loop.nextitem.kind != "Chart" %}</w:p>{% endif %}
    {% endif %}
  {% endfor %}
{% endfor %}
</w:body>
<w:sectPr>
<w:pgSz {{ {"a4": 'w:w="11906" w:h="16838"', "letter": 'w:w="12240" w:h="15840"'}[theme.paper] | safe }}/>
<w:pgMar w:top="907" w:right="850" w:bottom="1020" w:left="850" w:header="510" w:footer="510" w:gutter="0"/>
</w:sectPr>
<w:styles>
{% for id, name, size, colour, before, after in (
  ("Normal", "Normal", 10.5, "ink", 0, 5),
  ("Title", "Title", 19, "accent", 0, 4),
  ("Heading1", "heading 1", 12.5, "accent", 14, 4),
  ("Footer", "footer", 8, "muted", 0, 0),
  ("Note", "Note", 9, "muted", 3, 4),
  ("Worked", "Worked", 9.5, "ink", 3, 5),
  ("Answer", "Answer", 10.5, "ink", 4, 8),
  ("Figures", "Figures", 9, "ink", 0, 0),
) %}
  {% set font = "Calibri" if id == "Figures" else theme.font %}
<w:style w:type="paragraph" w:styleId="{{ id }}"{% if loop.first %} w:default="1"{% endif %}><w:name w:val="{{ name }}"/>{% if not loop.first %}<w:basedOn w:val="Normal"/>{% endif %}<w:qFormat/>
<w:pPr>{% if id == "Heading1" %}<w:keepNext/>{% endif %}<w:spacing w:before="{{ twips(before) }}" w:after="{{ twips(after) }}"/>{% if id == "Heading1" %}<w:outlineLvl w:val="0"/>{% endif %}</w:pPr>
<w:rPr><w:rFonts w:ascii="{{ font }}" w:hAnsi="{{ font }}"/>{% if id in ("Title", "Heading1", "Answer") %}<w:b/><w:bCs/>{% endif %}<w:color w:val="{{ colours[colour] }}"/><w:sz w:val="{{ (2 * size) | int }}"/><w:szCs w:val="{{ (2 * size) | int }}"/></w:rPr></w:style>
{% endfor %}
</w:styles>
<w:ftr>
<w:p><w:pPr><w:pStyle w:val="Footer"/><w:tabs><w:tab w:val="right" w:pos="10200"/></w:tabs></w:pPr>
{{ run(document.course) }}<w:r><w:tab/></w:r>{{ field("PAGE") }}{{ run(" / ") }}{{ field("NUMPAGES") }}</w:p>
</w:ftr>
<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>
</parts>
