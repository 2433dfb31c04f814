// Whether a value is missing, as a file's cell would be. pandas writes NaN for that.
CASE WHEN given IS :: STRING NOT NULL THEN trim(given) IN ['', '\\N']
     WHEN given IS :: FLOAT NOT NULL THEN isNaN(given) ELSE given IS NULL END
