// 'yes', 'no' or 'ignore'. An action with no status is a yes.
$attachedStatuses[CASE WHEN <blank> THEN '' ELSE toLower(trim(coalesce(toStringOrNull(given), '?'))) END]
