//! The kinds of diagnostic. A code's name is stable: scripts may match on it.
//!
//! `forgec explain` prints these comments: the first line says what happened, and the others what to do.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

macro_rules! codes {
    ($(#[doc = $summary:literal] $(#[doc = $advice:literal])* $variant:ident = $severity:ident $name:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $(#[doc = $summary] $variant,)+
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary.trim(),)+ }
            }

            pub fn advice(self) -> String {
                let lines: &[&str] = match self { $(Self::$variant => &[$($advice),*],)+ };
                lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join("\n")
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }

            pub fn severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity,)+ }
            }
        }
    };
}

codes! {
    /// The file is not UTF-8 text.
    /// Save it as UTF-8. A byte order mark and Windows line ends are fine.
    Encoding = Error "encoding",
    /// The file is not YAML, repeats a key, or is past a limit on size, nesting or aliases.
    /// A file may have 1 MiB and nest 64 levels deep. With its aliases written out, it may hold 50,000 keys
    /// and values and 4 MiB of text. Nothing else in a file is checked until it can be read.
    Syntax = Error "syntax",
    /// A document is missing, appears twice, or does not say what kind it is.
    /// An environment holds one ControlPlane, at most one Environment, and the documents that they refer
    /// to. Every `.yaml` and `.yml` file of its folder is read. `forgec explain` lists the kinds.
    Document = Error "document",
    /// The folder that `extends` names cannot be read, or the bases form a cycle.
    /// The path is relative to the file that holds it, and stays inside the project. A folder of
    /// `environments/` whose name starts with `_` is a base only, and is not rendered.
    Extends = Error "extends",
    /// The environment is pinned to another version of forgec.
    /// Run that version, or move `spec.forgecVersion` to this one and review what `forgec diff` says. While
    /// a fleet is split between two versions, run each with `--skip-pinned`.
    OtherVersion = Error "other-version",
    /// A document is of a kind that forgec does not compile, and names no stage, so it is not rendered.
    /// To have it applied with the plane, annotate it with `forgec.dev/stage: infra`, or with a service's
    /// stage such as `keystone/base`. Otherwise move it out of the environment's folder.
    ForeignDocument = Warning "foreign-document",
    /// Nothing reads this file of the environment.
    /// Only the `.yaml` and `.yml` files of the environment's own folder hold documents. JSON is YAML, so
    /// renaming the file is enough. Any other file has to be named in `patches` or `extraMounts`.
    UnreadFile = Warning "unread-file",
    /// There is no field or service of this name.
    /// It is usually misspelt, or indented under the wrong block. `forgec explain` with the block's path
    /// lists the fields that it has.
    UnknownField = Error "unknown-field",
    /// A required field is absent.
    /// The mark is on the block that lacks it. A field with no value counts as absent; an empty block is
    /// written `{}`.
    MissingField = Error "missing-field",
    /// A value has the wrong type or form, or is out of bounds.
    /// `forgec explain` with the field's path gives its type and bounds.
    InvalidValue = Error "invalid-value",
    /// CobaltCore has this field or kind, but forgec does not implement it.
    /// forgec refuses it, since ignoring it would deploy something other than what the spec says.
    /// docs/from-cobaltcore.md lists each one, and what to do instead.
    Unsupported = Error "unsupported",
    /// The field works, but has a successor.
    /// The help line names the successor. Moving the value there changes no output.
    Deprecated = Warning "deprecated",
    /// The field is valid, but changes nothing in this spec.
    /// Remove it, or supply what it depends on. Left in place, it suggests a setting that is not in force.
    NoEffect = Warning "no-effect",
    /// Two settings contradict each other.
    /// Each is valid alone. The message names both, and the mark is on the one that usually has to change.
    Conflict = Error "conflict",
    /// A service needs another that the spec does not declare.
    /// Add the other service under `spec.services`. `{}` runs one with its defaults.
    MissingService = Error "missing-service",
    /// A rule in the service's descriptor refuses the value.
    /// The rules are under `rules` in `services/<name>/service.yaml`. They refuse what the service would
    /// fail on once it runs.
    ServiceRule = Error "service-rule",
    /// A rule in the service's descriptor advises against the value.
    /// The spec renders as it is written. The rules are under `rules` in `services/<name>/service.yaml`.
    ServiceAdvice = Warning "service-advice",
    /// The release is older than any that forgec supports.
    /// This holds for `openStackRelease` and for an image tag that names a release. A digest or any other
    /// tag is not checked. Upgrade a running plane with the tool that manages it now.
    ReleaseTooOld = Error "release-too-old",
    /// The release is below the floor, and admitted only because it has not changed.
    /// The plane stays editable, but it gets the configuration of the oldest supported release, and no
    /// service can be added. Upgrade it.
    ReleaseBelowFloor = Warning "release-below-floor",
    /// The release is newer than the service's descriptor, so the newest known layout is rendered.
    /// That often works, but nothing has tested it, and `extraConfig` goes unchecked. Use a newer forgec,
    /// or try the upgrade on a staging plane first.
    ReleaseUnknown = Warning "release-unknown",
    /// `extraConfig` sets a secret that forgec provides, or an option that another field controls.
    /// Remove it. The help line says which field to use instead, if there is one.
    ProtectedOption = Error "protected-option",
    /// `extraConfig` replaces a value that forgec computes, or a patch replaces one of `extraConfig`.
    /// The replacement wins, and no longer follows the rest of the spec. `forgec config` shows the outcome.
    OverriddenOption = Warning "overridden-option",
    /// `extraConfig` sets a section or an option that the service does not have in its release.
    /// A service says nothing about an option that it does not know. An option in `globalExtraConfig` must
    /// exist in every service. If a plugin in your image reads it, list it in the Environment's
    /// `spec.uncheckedOptions`.
    UnknownOption = Error "unknown-option",
    /// `extraConfig` gives an option a value that the service cannot read.
    /// The service would fail when it first reads the option, which may be long after it starts. A value
    /// with `$` in it refers to another option, and is not checked.
    InvalidOption = Error "invalid-option",
    /// `extraConfig` sets an option that has a new name, or that is going to be removed.
    /// It still works in this release. Change it before the next upgrade.
    DeprecatedOption = Warning "deprecated-option",
    /// An option that takes several values gets an array as text, which is one value.
    /// Write a YAML list to get one line for each item. A few options do read an array from one line.
    SingleValue = Warning "single-value",
    /// `extraConfig` or `extraMounts` would put a secret into git.
    /// Keep it in a Secret or in OpenBao, and write `{secretKeyRef: {name: SECRET, key: KEY}}` or
    /// `{openBaoRef: {path: PATH, key: KEY}}` in place of the value.
    SecretOption = Error "secret-option",
    /// An option of `extraConfig` cannot be checked.
    /// The release is one that forgec does not know, the identity service's image names no release, a
    /// service of your own has no `catalogs/` folder, or the catalog does not know the option's section.
    UncheckedOptions = Warning "unchecked-options",
    /// oslo.policy cannot parse or evaluate a policy rule.
    /// The service would start, and then refuse every request that the rule decides.
    InvalidPolicy = Error "invalid-policy",
    /// A policy rule has a name that nothing asks for, or refers to a rule that does not exist.
    /// The name is usually misspelt, and the default then stays in force. A plugin in your image may have
    /// rules that forgec does not know.
    UnknownRule = Warning "unknown-rule",
    /// A name that is derived from the plane's, or from a server's, is too long for Kubernetes.
    /// The message gives the most characters that the name can have with the declared services. A plane's
    /// name cannot change later, so leave room for services that you may add.
    NameTooLong = Error "name-too-long",
    /// The database logins together may open more connections than the server allows.
    /// Each login is capped by its service's replicas, processes and threads. Raise
    /// `spec.database.maxConnections` in the Environment, which restarts the database, or run fewer
    /// processes.
    TooManyConnections = Error "too-many-connections",
    /// The input, or an object that it yields, is past a limit.
    /// The message names the limit, and docs/checking.md lists them all. Kubernetes sets those on objects.
    Limit = Error "limit",
    /// A patch cannot be read, matches nothing, does not apply, or leaves an invalid object.
    /// A target is matched against the names without their hashes. `forgec render --file` prints the
    /// objects that there are to patch.
    Patch = Error "patch",
    /// A file under `services/` is wrong.
    /// docs/descriptors.md describes the folder. If the service is a built-in one, this is a fault in
    /// forgec.
    Descriptor = Error "descriptor",
    /// The previous `forgec.lock` cannot be read, so the change cannot be judged.
    /// Bring back its last good version. Without one, delete it and commit that, which lifts every veto
    /// once.
    Lock = Error "lock",
    /// The change lowers a release. Schema migrations are not reversible.
    /// To abort an upgrade before its point of no return, or to restore a dump, name both releases in
    /// the Environment's `spec.upgrade.rollback`. That lifts exactly this veto.
    Downgrade = Error "downgrade",
    /// The change skips a release. OpenStack upgrades one release at a time.
    /// Merge the next release, wait until its upgrade has finished, and go on from there.
    SkippedRelease = Error "skipped-release",
    /// The change alters something that stored data depends on.
    /// Change it back. To make the change all the same, build a second plane and move the data there.
    /// Another sizing profile is accepted once the servers' `replicas` and `storageSize` are written out as
    /// they are. For a plane that has never been applied, delete its folder in `out/` and commit that.
    Frozen = Error "frozen",
    /// The change would leave data or instances behind, and nothing says that they have been seen to.
    /// Move the data or drain the nodes first. Then add the name from the help line to the Environment's
    /// `spec.confirmChanges`, and remove it again once the change has landed.
    Unconfirmed = Error "unconfirmed",
    /// The change is harmless if the new value leads to the same data, which forgec cannot see offline.
    /// The help line says what stays behind otherwise.
    MayStrand = Warning "may-strand",
    /// The change drops a service or an environment without saying so.
    /// For a service, add the annotation `c5c3.io/allow-<service>-deletion: "true"` to the ControlPlane.
    /// For an environment, merge `spec.allowDeletion: true` in its Environment before you delete the
    /// folder. Databases, volumes and keys stay in the cluster either way.
    Dropped = Error "dropped",
    /// The change removes a backend that holds data.
    /// The data stays where it is, but the service can no longer reach it. A renamed backend counts as a
    /// removed one.
    StoreRemoved = Warning "store-removed",
    /// The change shortens the time for which something is kept.
    /// The next run of the task deletes whatever is older than the new window, and a revert does not bring
    /// it back.
    RetentionShrinks = Warning "retention-shrinks",
    /// An image override keeps a new release from taking effect.
    /// With a tag that names a release, the service stays at that release. With any other image, the
    /// release guard refuses the upgrade unless the image holds the new code.
    ImageHoldsRelease = Warning "image-holds-release",
    /// Two planes use one namespace of one cluster.
    /// Planes share a cluster when their Environments have the same `spec.cluster`, or their services the
    /// same `targetClusterRef`. Their secret stores, servers and Secrets would overwrite each other.
    NamespaceClaimed = Error "namespace-claimed",
    /// Two planes use the same paths of OpenBao, folder of dumps, schema or cache.
    /// Each would overwrite, delete or read what the other keeps there. The help line names the field that
    /// sets them apart.
    SharedStore = Error "shared-store",
    /// Outside git, the plane has another name or namespace than in the last render.
    /// It counts as a new plane, so nothing of the last render is a veto. The old plane's data would not
    /// be found. In git, this change is refused once the first render is committed.
    NewPlane = Warning "new-plane",
    /// `spec.flux.path` is not the project's folder in its git repository.
    /// Flux reads each stage's path from the top of the repository, and would find nothing there. Set the
    /// field in the Environment, unless Flux follows another repository that you copy `out/` to.
    FluxPath = Warning "flux-path",
    /// The change alters a service's release and its Flux stages at once. Flux could run the upgrade in the old order.
    /// Make the two changes in two pull requests, and let the first land before you merge the second.
    GraphChange = Error "graph-change",
    /// The change upgrades a schema, and no backup is taken first.
    /// Set `spec.backup` in the Environment, in a change of its own, or back the database up by other means
    /// before you merge.
    NoBackup = Warning "no-backup",
}
