# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian's PostgreSQL in ./db, as an ordinary user, with a unix socket and no TCP port.

PATH=$PATH:$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
export PGUSER=bench PGDATABASE=postgres PGHOST=$PWD/db

# The server refuses root.
as_user=()
[ "$(id -u)" != 0 ] || as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# with_postgres COMMAND...: starts the server, runs the command, and stops the server
cat >with_postgres <<'END'
#!/bin/sh
pg_ctl -s -D db -w -t 300 -l db/log -o "-k $PGHOST" start || exit
"$@"
status=$?
pg_ctl -s -D db -w -t 300 stop && exit $status
END
chmod 755 with_postgres

make_database()
{
	mkdir -m 700 db
	[ "$(id -u)" != 0 ] || { chmod 711 . && chown 65534 db; }
	"${as_user[@]}" initdb -D db -U bench -A trust --no-sync --no-locale --wal-segsize 1 || return
	cat >>db/postgresql.conf <<-END
		listen_addresses = ''
		shared_buffers = 32MB
		max_wal_size = 4MB
		min_wal_size = 2MB
		fsync = off
		autovacuum = off
		jit = off
	END
	"${as_user[@]}" ./with_postgres pgbench -i -q
}
