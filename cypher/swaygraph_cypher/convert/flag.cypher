$attachedFlags[toLower(trim(coalesce(<id>, '')))]
