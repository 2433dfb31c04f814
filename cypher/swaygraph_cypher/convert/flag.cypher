$attachedFlags[toLower(trim(coalesce(toStringOrNull(given), '')))]
