RETURN EXISTS { (:Item {id: $id}) } AS known
