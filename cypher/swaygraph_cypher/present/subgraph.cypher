// Some items with all their actions, and the ties along which those can reach some users.
// The details are those of extract/items, and the groups of actions those of extract/actions.
// With $outward, the ties to anyone are read. With $allTies, so are those from users who did nothing.
WITH COLLECT { UNWIND $items AS id MATCH (item:Item {id: id}) RETURN item } AS items,
     COLLECT { UNWIND $users AS id MATCH (user:User {id: id}) RETURN user } AS asked
WITH items, asked, COLLECT {
    UNWIND range(0, size(items) - 1) AS row
    WITH row, items[row] AS item
    MATCH (user:User)-[action:ACTED_ON|DECLINED]->(item) WHERE user.id IS NOT NULL
    WITH coalesce(toStringOrNull(action.kind), '') AS kind, action.amount IS NOT NULL AS priced,
         collect(user) AS nodes, collect(user.id) AS ids, collect(row) AS rows, collect(action.amount) AS amounts,
         collect(coalesce(action.at.epochMillis, $always)) AS times, collect(action:ACTED_ON) AS yeses
    RETURN [nodes, {kind: kind, user: ids, item: rows, amount: amounts, time: times, yes: yeses}]
} AS groups
WITH items, asked, [group IN groups | group[1]] AS actions,
     COLLECT { UNWIND groups AS group UNWIND group[0] AS user RETURN DISTINCT user } AS active
CALL {
    WITH asked, active
    CALL {
        WITH asked, active
        UNWIND asked AS target
        MATCH (target)-[tie:FRIEND]-(source:User) WHERE $allTies OR source IN active
        RETURN source, target, tie.since.epochMillis AS since, tie.until.epochMillis AS until
      UNION ALL
        WITH asked, active
        UNWIND asked AS target
        MATCH (target)-[follow:FOLLOWS]->(source:User) WHERE $allTies OR source IN active
        RETURN source, target, follow.since.epochMillis AS since, follow.until.epochMillis AS until
      UNION ALL
        WITH active
        UNWIND CASE WHEN $outward THEN active ELSE [] END AS source
        MATCH (source)-[tie:FRIEND]-(target:User)
        RETURN source, target, tie.since.epochMillis AS since, tie.until.epochMillis AS until
      UNION ALL
        WITH active
        UNWIND CASE WHEN $outward THEN active ELSE [] END AS source
        MATCH (source)<-[follow:FOLLOWS]-(target:User)
        RETURN source, target, follow.since.epochMillis AS since, follow.until.epochMillis AS until
    }
    WITH source, target, since, until WHERE source.id IS NOT NULL AND target.id IS NOT NULL
    RETURN collect(source.id) AS sources, collect(target.id) AS targets,
           collect(coalesce(since, $always)) AS since, collect(coalesce(until, $never)) AS until
}
WITH items, actions, sources, targets, since, until, [user IN asked | user.id] AS found, [user IN active | user.id] AS acted
RETURN found, actions, sources, targets, since, until,
       [item IN items | [
           item.id, item.kind, item.category, item.tags, item.location.latitude, item.location.longitude,
           item.opensAt.epochMillis, item.startsAt.epochMillis, item.closesAt.epochMillis, item.price, item.capacity
       ]] AS items,
       COLLECT {
           UNWIND found + acted + CASE WHEN $allTies THEN sources ELSE [] END AS id
           MATCH (entry:Exclusion {user: id}) WHERE entry.state IN $leftOut
           RETURN id
       } AS left_out
