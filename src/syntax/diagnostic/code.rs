//! The diagnostic codes. Their names are stable, so scripts may match on them.
//!
//! `forgec explain` prints the doc comments below. The first line says what happened, and the rest says what to do.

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
    /// Save it as UTF-8. forgec accepts a byte order mark and Windows line endings.
    Encoding = Error "encoding",
    /// The file is not valid YAML, has a duplicate key, or exceeds a limit on size, nesting or aliases.
    /// A file may be up to 1 MiB in size and nested up to 64 levels deep. With its aliases expanded, it may
    /// contain up to 50,000 keys and values and 4 MiB of text. forgec checks nothing else in a file until it
    /// can parse the file.
    Syntax = Error "syntax",
    /// A document is missing, appears twice, or does not state its kind.
    /// An environment consists of one ControlPlane, at most one Environment, and the documents that they refer
    /// to. forgec reads every `.yaml` and `.yml` file in the environment's folder. Run `forgec explain` to list
    /// the kinds.
    Document = Error "document",
    /// The base folder named in `extends` cannot be read, or the bases extend each other in a cycle.
    /// The path is relative to the file that contains it, and must stay inside the project. If the name of a
    /// folder in `environments/` starts with `_`, the folder is only used as a base and is not rendered.
    Extends = Error "extends",
    /// A running plane cannot take this change in one commit.
    /// Its old and its new pods could not work together. Make the steps that the help line names, each in a commit
    /// of its own, and let each one land before you merge the next.
    StepSkipped = Error "step-skipped",
    /// Two environments that share an identity service do not fit together.
    /// Each must name the other, in `sharedWith` and `sharedFrom`. They need different regions, the same OpenBao,
    /// and public URLs for their services. docs/fleets.md describes how to add and retire a region.
    Region = Error "region",
    /// Two environments that share a platform do not fit together.
    /// Each must name the other, in `platform.sharedWith` and `platform.sharedFrom`. They need the same `cluster`, the
    /// same Flux namespace, and the same issuer for an OpenBao that both use.
    Platform = Error "platform",
    /// A change would reach the environments that share an identity service in the wrong order.
    /// The identity service is upgraded first and rolled back last. Split the change as the help line says, and
    /// let each part land before you merge the next.
    RegionOrder = Error "region-order",
    /// The environment is pinned to another version of forgec.
    /// Run the pinned version, or set `spec.forgecVersion` to this version and review the output of
    /// `forgec diff`. While your environments are split between two versions, run each version with
    /// `--skip-pinned`.
    OtherVersion = Error "other-version",
    /// A document is not rendered, because forgec does not compile its kind and it names no stage.
    /// To have Flux apply the document with the plane, annotate it with `forgec.dev/stage: infra`, or with a
    /// stage of a service, such as `keystone/base`. Otherwise, move it out of the environment's folder.
    ForeignDocument = Warning "foreign-document",
    /// The environment's folder contains a file that forgec does not read.
    /// forgec reads documents only from the `.yaml` and `.yml` files directly in the environment's folder. JSON
    /// is valid YAML, so a JSON file only needs to be renamed. Any other file is read only if `patches` or
    /// `extraMounts` refers to it.
    UnreadFile = Warning "unread-file",
    /// There is no field or service with this name.
    /// Usually the name is misspelt, or the field is indented under the wrong block. To list the fields of a
    /// block, run `forgec explain` with the block's path.
    UnknownField = Error "unknown-field",
    /// A required field is missing.
    /// The diagnostic points to the block that needs the field. A field without a value counts as missing. To
    /// write an empty block, use `{}`.
    MissingField = Error "missing-field",
    /// A value has the wrong type or format, or is outside the allowed range.
    /// To see the type and the allowed range of a field, run `forgec explain` with the field's path.
    InvalidValue = Error "invalid-value",
    /// CobaltCore has this field or kind, but forgec does not implement it.
    /// forgec rejects it, because ignoring it would deploy something different from what the spec describes.
    /// docs/from-cobaltcore.md lists each unsupported field and kind, and what to do instead.
    Unsupported = Error "unsupported",
    /// The field still works, but a newer field replaces it.
    /// The help line names the newer field. Moving the value to that field does not change the output.
    Deprecated = Warning "deprecated",
    /// The field is valid, but has no effect in this spec.
    /// Remove the field, or add the setting that it depends on. If you leave it, readers of the spec may think
    /// that it is in effect.
    NoEffect = Warning "no-effect",
    /// Two settings contradict each other.
    /// Each setting is valid on its own. The message names both, and the diagnostic points to the one that
    /// usually has to change.
    Conflict = Error "conflict",
    /// A service depends on another service that the spec does not declare.
    /// Add the missing service under `spec.services`. To run it with its defaults, give it the value `{}`.
    MissingService = Error "missing-service",
    /// A rule in the service's descriptor rejects the value.
    /// These rules reject values that would make the service fail at run time. They are listed under `rules` in
    /// `services/<name>/service.yaml`.
    ServiceRule = Error "service-rule",
    /// A rule in the service's descriptor advises against the value.
    /// forgec still renders the spec as you wrote it. The rules are listed under `rules` in
    /// `services/<name>/service.yaml`.
    ServiceAdvice = Warning "service-advice",
    /// The release is older than the oldest release that forgec supports.
    /// forgec checks `openStackRelease` and image tags that name a release. It does not check digests or other
    /// tags. If the plane is already running, first upgrade it with the tool that manages it now.
    ReleaseTooOld = Error "release-too-old",
    /// The release is older than forgec supports, and is accepted only because it has not changed.
    /// You can still edit the plane, but you cannot add a service, and forgec renders the configuration of the
    /// oldest supported release for it. Upgrade the plane to a supported release.
    ReleaseBelowFloor = Warning "release-below-floor",
    /// The release is newer than any that the service's descriptor knows.
    /// forgec renders the layout of the newest release that it knows. That often works, but it is untested, and
    /// `extraConfig` is not checked. Use a newer version of forgec, or try the upgrade on a staging plane
    /// first.
    ReleaseUnknown = Warning "release-unknown",
    /// `extraConfig` sets a secret that forgec provides, or an option that another field controls.
    /// Remove the option. If there is a field to use instead, the help line names it.
    ProtectedOption = Error "protected-option",
    /// `extraConfig` overrides a value that forgec computes, or a patch overrides a value from `extraConfig`.
    /// The overriding value is used, so the option no longer changes with the rest of the spec. Run
    /// `forgec config` to see the final values.
    OverriddenOption = Warning "overridden-option",
    /// `extraConfig` sets a section or an option that the service does not have in its release.
    /// A service silently ignores an option that it does not know. An option in `globalExtraConfig` must exist
    /// in every service. If a plugin in your image reads the option, add it to `spec.uncheckedOptions` in the
    /// Environment.
    UnknownOption = Error "unknown-option",
    /// `extraConfig` sets an option to a value that the service cannot read.
    /// The service would fail when it first reads the option, which may be long after it starts. A value that
    /// contains `$` refers to another option, so forgec does not check its type.
    InvalidOption = Error "invalid-option",
    /// `extraConfig` sets an option that has been renamed, or that is going to be removed.
    /// The option still works in this release. Change it before the next upgrade.
    DeprecatedOption = Warning "deprecated-option",
    /// An option that takes several values is set to a string that looks like an array.
    /// The service gets the whole string as one value. Write a YAML list instead, and forgec renders one line
    /// for each item. A few options do read an array from one line, and for those the string is correct.
    SingleValue = Warning "single-value",
    /// `extraConfig` or `extraMounts` would put a secret into git.
    /// Store the secret in a Kubernetes Secret or in OpenBao. Then replace the value with
    /// `{secretKeyRef: {name: SECRET, key: KEY}}` or `{openBaoRef: {path: PATH, key: KEY}}`.
    SecretOption = Error "secret-option",
    /// forgec cannot check an option in `extraConfig`.
    /// forgec checks options against a catalog of the options in the service's release. That is not possible if
    /// forgec does not know the release, if the identity service's image names no release, if a service that
    /// you added has no `catalogs/` folder, or if the catalog does not know the option's section.
    UncheckedOptions = Warning "unchecked-options",
    /// oslo.policy cannot parse or evaluate a policy rule.
    /// The service would start, but it would deny every request that this rule applies to.
    InvalidPolicy = Error "invalid-policy",
    /// A policy rule has a name that nothing uses, or refers to a rule that does not exist.
    /// Usually the name is misspelt, and then the default rule stays in effect. The name may still be correct
    /// if a plugin in your image has rules that forgec does not know.
    UnknownRule = Warning "unknown-rule",
    /// A name that is derived from the name of the plane or of a server is too long for Kubernetes.
    /// The message gives the maximum length of the name with the services that the spec declares. You cannot
    /// rename a plane later, so leave room for services that you may add.
    NameTooLong = Error "name-too-long",
    /// Together, the database users may open more connections than the database server allows.
    /// The connection limit of each user is computed from its service's replicas, processes and threads. Run
    /// fewer processes, or raise `spec.database.maxConnections` in the Environment. Raising it restarts the
    /// database.
    TooManyConnections = Error "too-many-connections",
    /// The input, or an object that is rendered from it, exceeds a limit.
    /// The message names the limit, and docs/checking.md lists all limits. The limits on objects come from
    /// Kubernetes.
    Limit = Error "limit",
    /// A patch cannot be parsed, matches no object, cannot be applied, or makes an object invalid.
    /// A patch's target is matched against object names without their hash suffix. To see the objects that you
    /// can patch, run `forgec render --file`.
    Patch = Error "patch",
    /// A file under `services/` contains an error.
    /// docs/descriptors.md describes the files in a service's folder. If the service is built into forgec, this
    /// is a bug in forgec.
    Descriptor = Error "descriptor",
    /// The previous `forgec.lock` cannot be read, so forgec cannot check whether the change is safe.
    /// Restore the last good version of the file. If there is none, delete the file and commit the deletion.
    /// The next change is then not compared with the previous render, so none of the checks for unsafe changes
    /// apply to it.
    Lock = Error "lock",
    /// The change moves to an older release, but database schema migrations cannot be reversed.
    /// To abort an upgrade before its point of no return, or to restore a database dump, name both releases in
    /// `spec.upgrade.rollback` in the Environment. That allows this one downgrade and no other.
    Downgrade = Error "downgrade",
    /// The change skips a release, but forgec upgrades one release at a time.
    /// This is forgec's limit: OpenStack itself can skip a release between two SLURP releases, such as 2026.1 and
    /// 2027.1. Merge a change to the next release, and wait until that upgrade has finished. Then continue with the
    /// release after it.
    SkippedRelease = Error "skipped-release",
    /// The change modifies a setting that stored data depends on.
    /// Restore the previous value. If you need the change, build a second plane and move the data to it. You
    /// can switch to another sizing profile if you first set the servers' `replicas` and `storageSize`
    /// explicitly to their current values. If the plane has never been applied to a cluster, delete its folder
    /// in `out/` and commit the deletion.
    Frozen = Error "frozen",
    /// The change would leave data or instances behind, and you have not confirmed it.
    /// First move the data or drain the nodes. Then add the name from the help line to `spec.confirmChanges` in
    /// the Environment. Remove the name again after the change has been applied.
    Unconfirmed = Error "unconfirmed",
    /// The change is safe only if the new value points to the same data, which forgec cannot check offline.
    /// The help line says what is left behind if the new value points to other data.
    MayStrand = Warning "may-strand",
    /// The change removes a service or an environment, and you have not allowed the deletion.
    /// To remove a service, add the annotation `c5c3.io/allow-<service>-deletion: "true"` to the ControlPlane.
    /// To remove an environment, first merge `spec.allowDeletion: true` in its Environment, and then delete its
    /// folder. In both cases, the databases, volumes and keys stay in the cluster.
    Dropped = Error "dropped",
    /// The change removes a backend that stores data.
    /// The data is not deleted, but the service can no longer reach it. Renaming a backend counts as removing
    /// it.
    StoreRemoved = Warning "store-removed",
    /// The change shortens a retention period.
    /// The next run of the task deletes everything that is older than the new period. Reverting the change does
    /// not bring the deleted data back.
    RetentionShrinks = Warning "retention-shrinks",
    /// An image override prevents a new release from taking effect.
    /// If the image's tag names a release, the service stays at that release. With any other image, the release
    /// guard in the cluster refuses the upgrade unless the image contains the code of the new release.
    ImageHoldsRelease = Warning "image-holds-release",
    /// Two planes use the same namespace in the same cluster.
    /// Their secret stores, servers and Secrets would overwrite each other. Two planes are in the same cluster
    /// if their Environments have the same `spec.cluster`, or if their services have the same
    /// `targetClusterRef`.
    NamespaceClaimed = Error "namespace-claimed",
    /// Two planes use the same OpenBao paths, folder of database dumps, database schema or cache.
    /// Each plane would overwrite, delete or read the data that the other stores there. The help line names the
    /// field that must differ between the two planes.
    SharedStore = Error "shared-store",
    /// The project is not in git, and the plane's name or namespace differs from the last render.
    /// forgec treats it as a new plane, and does not check the change against the last render. The new plane
    /// would not find the old plane's data. In a git repository, forgec rejects this change once the first
    /// render is committed.
    NewPlane = Warning "new-plane",
    /// `spec.flux.path` does not match the project's folder in its git repository.
    /// Flux resolves the path of each stage from the root of the repository, so it would not find the
    /// manifests. Set `spec.flux.path` in the Environment to the project's folder. If you copy `out/` to
    /// another repository and Flux reads that one, you can ignore this warning.
    FluxPath = Warning "flux-path",
    /// The change modifies a service's release and its Flux stages at the same time.
    /// Flux could then run the upgrade in the old order of stages. Make the two changes in separate pull
    /// requests, and wait until the first has been applied before you merge the second.
    GraphChange = Error "graph-change",
    /// The change upgrades a database schema, and no backup is taken first.
    /// Before you merge the upgrade, set `spec.backup` in the Environment in a separate change, or back up the
    /// database in another way.
    NoBackup = Warning "no-backup",
}
