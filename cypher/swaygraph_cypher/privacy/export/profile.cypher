// Each file here is one part of what `privacy export` gives. None may tell what a friend did.
MATCH (user:User {id: $user})
RETURN user.id AS user, user.name AS name, user.location.latitude AS latitude, user.location.longitude AS longitude,
       user.contactable AS contactable
