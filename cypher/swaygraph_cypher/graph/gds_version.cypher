RETURN gds.version() AS gds
