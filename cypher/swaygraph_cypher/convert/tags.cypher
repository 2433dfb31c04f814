CASE WHEN given IS :: LIST<ANY> THEN toStringList(given)
     ELSE [tag IN split(toString(given), ['|', ';', ',']) WHERE trim(tag) <> '' | trim(tag)] END
