// Each parameter is a column. One that is null was not in the file, and its stored values stay.
UNWIND range(0, size($user) - 1) AS row
MATCH (user:User) WHERE id(user) = $user[row]
SET
    user.name = CASE WHEN $name IS NULL THEN user.name ELSE $name[row] END,
    user.location = CASE WHEN $latitude IS NULL THEN user.location ELSE point({latitude: $latitude[row], longitude: $longitude[row]}) END,
    user.contactable = CASE WHEN $contactable IS NULL THEN user.contactable ELSE $contactable[row] END,
    user += coalesce($attributes[row], {})
