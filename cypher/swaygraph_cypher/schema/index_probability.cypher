CREATE INDEX swaygraph_index_probability IF NOT EXISTS FOR ()-[tie:INFLUENCES]-() ON (tie.probability)
