RETURN EXISTS { (:User {id: $id}) } AS known
