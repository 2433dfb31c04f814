// The details of a page of users, one list per column.
UNWIND $nodes AS node
MATCH (user:User) WHERE id(user) = node
RETURN collect(node) AS user, collect(coalesce(user.name, '')) AS name,
       collect(coalesce(user.location.latitude, $no_place)) AS latitude, collect(coalesce(user.location.longitude, $no_place)) AS longitude,
       collect(coalesce(toInteger(user.contactable), $no_flag)) AS contactable
