UNWIND range(0, size($id) - 1) AS row
MERGE (community:Community {id: $id[row]})
SET community.size = $size[row]
