// Of ids written like 2.0 or 1.0000001E7, those that are a user's number and nobody's text.
UNWIND $ids AS written
MATCH (user:User {id: toInteger(toFloat(written))})
WHERE user.id.raw = toFloat(written) AND NOT EXISTS { MATCH (namesake:User {id: written}) }
RETURN written, user.id AS id
