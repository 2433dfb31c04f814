RETURN EXISTS { (:Community {id: $id}) } AS known
