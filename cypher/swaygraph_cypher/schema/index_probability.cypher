CREATE INDEX IF NOT EXISTS FOR ()-[tie:INFLUENCES]-() ON (tie.probability)
