CASE WHEN given IS NOT NULL THEN datetime({epochMillis: given}) END
