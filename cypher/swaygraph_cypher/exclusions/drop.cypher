UNWIND $user AS id
MATCH (entry:Exclusion {user: id})
DELETE entry
