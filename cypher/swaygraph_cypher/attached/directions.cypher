RETURN EXISTS { (:User)-[:<kind>]->(:<end>) } AS forward, EXISTS { (:User)<-[:<kind>]-(:<end>) } AS backward
