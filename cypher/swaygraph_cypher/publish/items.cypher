// Each item gets a map of the properties that change. A null removes one.
UNWIND range(0, size($item) - 1) AS row
MATCH (item:Item) WHERE id(item) = $item[row]
SET item += $changes[row]
