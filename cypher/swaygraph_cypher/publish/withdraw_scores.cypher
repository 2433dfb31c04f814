// $blank has a null for each property that is to go.
UNWIND $ids AS id
MATCH (user:User {id: id})
SET user += $blank
