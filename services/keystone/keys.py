"""Create, restore and rotate Keystone's Fernet and credential keys."""

import argparse
import os
import subprocess
import sys
import time

import keyset
import openbao
from database import Database
from keyset import MANAGE, KeysError, KeySet
from keystore import KeyStore, Published
from steps import report

# The kubelet takes up to 90 s to show a changed Secret to a pod. A pod that is two rotations behind cannot read
# what the others write, so rotations stay at least this far apart.
SETTLE_SECONDS = 120


def ensure(fernet: KeyStore, credential: KeyStore) -> None:
    """Make sure that both Secrets hold keys, and write a copy of the keys to this pod's disk."""
    database = Database.from_environment("OS_DATABASE__CONNECTION")
    in_use = {row[0] for row in database.query("SELECT DISTINCT key_hash FROM credential")}
    # Keystone has users from its first bootstrap on, so users show that keys have existed. An adopted database is the
    # exception: it has users, but its keys may never have been stored here.
    has_served = bool(database.query("SELECT 1 FROM user LIMIT 1")) and "FORGEC_ADOPTED" not in os.environ
    for store, needed in ((credential, in_use), (fernet, set())):
        published = store.published()
        keys = published.keys or first_keys(store, in_use=bool(needed) or has_served)
        keyset.validate(keys)
        # A restored database can be older than every key in the set.
        if missing := needed - {keyset.fingerprint(key) for key in keys.values()}:
            keys = keyset.with_secondary(keys, [store.archived(fingerprint) for fingerprint in sorted(missing)])
        if keys != published.keys:
            store.back_up(keys)
            published.replace(keys)
            print(f"Published {len(keys)} {store.kind} keys.")
        else:
            try:
                store.back_up(keys)
            except openbao.OpenBaoError as error:
                # A sealed OpenBao must not block a fix to Keystone. The next rotation fails without a backup.
                print(f"Warning: could not check the backup of the {store.kind} keys: {error}")
        keyset.write(store.folder, keys)


def first_keys(store: KeyStore, in_use: bool) -> KeySet:
    if (keys := store.backup()) is not None:
        print(f"Restoring the {store.kind} keys from OpenBao.")
        return keys
    if in_use:
        raise KeysError(
            f"the database holds data, but OpenBao has no keys at {store.backup_path}; restore the OpenBao that "
            "belongs to this database"
        )
    keys = keyset.generate()
    store.create_backup(keys)
    return keys


def rotate_fernet(store: KeyStore, job: str) -> None:
    published = settled(store, job)
    if published.rotated_by != job:
        published = rotate(store, published, job)
    # The backup comes last, so that a leaked key can be replaced while OpenBao is down.
    store.back_up(published.keys)


def rotate_credential(store: KeyStore, job: str) -> None:
    published = settled(store, job)
    # After a rotation, pods still encrypt with the old primary key for a while. A single credential that is encrypted
    # with that key would block the next rotation.
    reencrypt(store, published.keys)
    if published.rotated_by != job:
        published = rotate(store, published, job)
        reencrypt(store, published.keys)


def settled(store: KeyStore, job: str) -> Published:
    """Wait until every pod has the published keys, and return them. If this Job published them, do not wait."""
    while True:
        published = store.published()
        if not published.keys:
            raise KeysError(f"there are no {store.kind} keys to rotate; the db-sync Job creates or restores them")
        keyset.validate(published.keys)
        wait = SETTLE_SECONDS - published.seconds_since_rotation
        if wait <= 0 or published.rotated_by == job:
            return published
        print(f"Waiting {wait:.0f} s for the last rotation to reach every pod.")
        time.sleep(wait)


def rotate(store: KeyStore, published: Published, job: str) -> Published:
    old = published.keys
    keyset.write(store.folder, old)
    manage(f"{store.kind}_rotate")
    new = keyset.read(store.folder)
    keyset.validate_rotation(old, new)
    published = store.publish(published, new, job)
    report(f"{store.kind.capitalize()}KeysRotated", f"the primary key is now number {max(new, key=int)}")
    return published


def reencrypt(store: KeyStore, keys: KeySet) -> None:
    """Back up the published `keys`, and then encrypt every credential with the primary key."""
    store.back_up(keys)
    keyset.write(store.folder, keys)
    manage("credential_migrate")


def manage(command: str) -> None:
    owner = ["--keystone-user", str(os.getuid()), "--keystone-group", str(os.getgid())]
    subprocess.run([*MANAGE, command, *owner], check=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["ensure", "rotate-fernet", "rotate-credential"])
    parser.add_argument("--instance", required=True, help="the prefix of the Secrets' names")
    parser.add_argument("--backups", required=True, help="the folder in OpenBao")
    parser.add_argument("--staged", action="store_true", help="leave publishing to the upgrade-runner")
    args = parser.parse_args()
    fernet, credential = (KeyStore(kind, args.instance, args.backups, args.staged) for kind in ("fernet", "credential"))
    job = os.environ["FORGEC_JOB"]
    try:
        if args.command == "ensure":
            ensure(fernet, credential)
        elif args.command == "rotate-fernet":
            rotate_fernet(fernet, job)
        else:
            # keystone-manage needs Fernet keys before it loads any backend. These temporary keys sign nothing.
            keyset.write(fernet.folder, keyset.generate())
            rotate_credential(credential, job)
    except KeysError as error:
        report("KeysRefused" if args.command == "ensure" else "RotationRejected", str(error))
        return 1
    except openbao.OpenBaoError as error:
        report("KeyBackupFailed", str(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
