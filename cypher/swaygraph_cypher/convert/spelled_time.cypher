// Any other spelling that a file may have. Cypher's patterns capture nothing, so one checks the
// form, and the numbers are then taken in turn.
LET written = CASE WHEN toStringOrNull(given) =~ '(?i)infinity' THEN '9999-12-31T00:00Z'
                   WHEN toStringOrNull(given) =~ '.*\\d{4} [(].*[)]' THEN split(given, '(')[0] ELSE <id> END
LET zone = [word IN split(written, [' ', '[', ']'])
    WHERE word =~ '[A-Z][A-Za-z]+/[A-Z][\\w/+-]*' OR $attachedOffsets[toLower(word)] IS NOT NULL][0]
LET lower = toLower(trim(replace(replace(written, coalesce(zone, '[]'), ''), '[]', '')))
// The year goes to the front in Tue Apr 03 18:00:07 +0000 2012.
LET text = CASE WHEN lower =~ '.*:.* \\d{4}' THEN right(lower, 4) + ' ' + trim(left(lower, size(lower) - 4)) ELSE lower END
LET offset = CASE WHEN text =~ '.*\\d.*[t\\h]\\d[^+-]*[+-][\\d:]+' THEN right(text, size(last(split(text, ['+', '-']))) + 1) ELSE '' END
LET runs = [run IN split(reduce(digits = '', mark IN split(left(text, size(text) - size(offset)), '') |
    digits + CASE WHEN '0' <= mark <= '9' THEN mark ELSE ' ' END), ' ') WHERE run <> '']
LET named = [month IN range(1, 12) WHERE text CONTAINS substring('janfebmaraprmayjunjulaugsepoctnovdec', 3 * month - 3, 3) | toString(month)]
// Three parts of a date, and then those of a clock. Either may have been written with no separators.
LET dated = CASE WHEN size(runs[0]) < 8 THEN runs[..1] + named
    ELSE [part IN [left(runs[0], 4), substring(runs[0], 4, 2), substring(runs[0], 6, 2), substring(runs[0], 8)] WHERE part <> ''] END + runs[1..]
LET parts = dated[..3] + [at IN range(0, size(coalesce(dated[3], '')) - 1, 2) | substring(dated[3], at, 2)] + dated[4..]
LET n = [part IN parts | toIntegerOrNull(part)]
// Where the year, the month and the day stand. A date that has two readings gets neither.
LET places = CASE
    WHEN size(parts[0]) = 4 THEN [0, 1, 2]
    WHEN named <> [] OR $attachedOrder = 'day-first' THEN [2, 1, 0]
    WHEN $attachedOrder = 'month-first' OR n[1] > 12 THEN [2, 0, 1]
    WHEN size(parts[2]) = 4 AND (n[0] > 12 OR n[0] = n[1]) THEN [2, 1, 0] END
LET moment = {
    year: n[places[0]] + CASE size(parts[places[0]]) WHEN 4 THEN 0 WHEN 2 THEN CASE WHEN n[places[0]] < 69 THEN 2000 ELSE 1900 END END,
    month: n[places[1]], day: n[places[2]],
    hour: CASE WHEN NOT text =~ '.*\\d\\h?[ap][.]?m.*' THEN coalesce(n[3], 0)
               WHEN 1 <= n[3] <= 12 THEN n[3] % 12 + CASE WHEN text =~ '.*\\d\\h?p.*' THEN 12 ELSE 0 END END,
    minute: coalesce(n[4], 0), second: coalesce(n[5], 0), millisecond: toInteger(left(coalesce(parts[6], '') + '000', 3)),
    timezone: CASE WHEN offset <> '' THEN left(replace(offset, ':', ''), 3) + ':' + CASE WHEN size(offset) > 3 THEN right(offset, 2) ELSE '00' END
                   WHEN text =~ '.*(z|utc|gmt)' THEN 'Z'
                   ELSE coalesce($attachedOffsets[toLower(coalesce(zone, ''))], zone, $attachedZone) END}
RETURN CASE WHEN text =~ '(?x) ((mon|tue|wed|thu|fri|sat|sun)[a-z]*[.]?,?\\h+)?
        ( \\d{8}(\\d{6})? | \\d{1,4}[-/.]\\d\\d?[-/.]\\d{1,4}
        | \\d{1,4}(st|nd|rd|th|[.])?[-/.\\h]([a-z]{3}\\h)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/.,\\h]+\\d{1,4}
        | (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[.]?\\h+\\d\\d?(st|nd|rd|th)?,?\\h+\\d{4} )
        ( (t|,?\\h+(at\\h)?) (\\d\\d?(:\\d\\d)? | \\d{4} | (\\d\\d?:\\d\\d:\\d\\d|\\d{6})([.,]\\d{1,9})?) (\\h?[ap][.]?m[.]?)?
          (\\h?(z|utc|gmt))? (\\h?[+-](0\\d|1[0-7])(:?[0-5]\\d)?)? )?'
    AND moment.year > 0 AND 1 <= moment.month <= 12 AND moment.hour < 24 AND moment.minute < 60 AND moment.second < 60
THEN CASE WHEN 1 <= moment.day <= (date({year: moment.year, month: moment.month}) + duration({months: 1, days: -1})).day
     THEN datetime(moment).epochMillis END END
