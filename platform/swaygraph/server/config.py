"""What the private server is started with."""

JAVA_OPTIONS = [
    "-XX:+UseParallelGC",  # batch jobs want throughput, not short pauses
    "-XX:+ExitOnOutOfMemoryError",
    "-Dfile.encoding=UTF-8",
    "-Djava.awt.headless=true",
    "-Dlog4j2.disable.jmx=true",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "--enable-native-access=ALL-UNNAMED",
    *(
        f"--add-opens=java.base/{package}=ALL-UNNAMED"
        for package in ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
    ),
]


def neo4j_conf(page_cache: str, port: int, browser_port: int | None = None) -> str:
    options = {
        "server.default_listen_address": "127.0.0.1",
        "server.bolt.listen_address": f"127.0.0.1:{port}",
        "server.bolt.advertised_address": f"127.0.0.1:{port}",
        "server.http.enabled": "false",
        "dbms.security.procedures.unrestricted": "gds.*",
        # Without these two, even a read-only query can read local files and fetch URLs.
        "dbms.security.allow_csv_import_from_file_urls": "false",
        "internal.dbms.cypher_ip_blocklist": "0.0.0.0/0,::/0",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
        "server.memory.pagecache.size": page_cache,
        # Without these, transaction logs grow to many times the size of the data.
        "db.tx_log.rotation.retention_policy": "keep_none",
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.size": "8m",
        "db.checkpoint.interval.tx": "100",
    }
    if browser_port:
        options |= {
            "server.http.enabled": "true",
            "server.http.listen_address": f"127.0.0.1:{browser_port}",
            "server.http.advertised_address": f"127.0.0.1:{browser_port}",
            "server.http_enabled_modules": "BROWSER",  # its pages only: queries go over Bolt
            # By default the page, which is given the password, loads other companies' scripts.
            "dbms.security.http_static_content_security_policy_header": (
                "default-src 'self' data:; script-src 'self'; style-src 'self' 'unsafe-inline'; "
                f"connect-src 'self' ws://127.0.0.1:{port}; frame-ancestors 'none'"
            ),
        }
    return "".join(f"{name}={value}\n" for name, value in options.items())
