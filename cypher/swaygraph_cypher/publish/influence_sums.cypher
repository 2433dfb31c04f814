UNWIND range(0, size($user) - 1) AS row
MATCH (user:User {id: $user[row]})
SET user.influence = $influence[row]
