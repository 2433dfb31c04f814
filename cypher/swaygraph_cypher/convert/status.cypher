// 'yes', 'no' or 'ignore'. An action with no status is a yes.
$attachedStatuses[CASE WHEN given IS NULL THEN '' ELSE toLower(trim(coalesce(toStringOrNull(given), '?'))) END]
