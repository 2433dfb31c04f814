RETURN EXISTS { MATCH ()-[interaction:INTERACTED]->() WHERE interaction.item IS NOT NULL } AS found
