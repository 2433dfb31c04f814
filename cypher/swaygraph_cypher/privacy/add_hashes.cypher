UNWIND $hashes AS hash
MERGE (:Erased {hash: hash})
