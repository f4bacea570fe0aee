//! The kinds of diagnostic. A code's name is stable: scripts may match on it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

macro_rules! codes {
    ($($(#[doc = $doc:literal])+ $variant:ident = $severity:ident $name:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $($(#[doc = $doc])+ $variant,)+
        }

        impl Code {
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
    Encoding = Error "encoding",
    /// The file is not YAML, repeats a key, or is past a limit on size, nesting or aliases.
    Syntax = Error "syntax",
    /// A document is missing, appears twice, or does not say what kind it is.
    Document = Error "document",
    /// A document is of a kind that forgec does not compile, so it is not rendered.
    ForeignDocument = Warning "foreign-document",
    /// There is no field or service of this name.
    UnknownField = Error "unknown-field",
    /// A required field is absent.
    MissingField = Error "missing-field",
    /// A value has the wrong type or form, or is out of bounds.
    InvalidValue = Error "invalid-value",
    /// CobaltCore has this field or kind, but forgec does not implement it.
    Unsupported = Error "unsupported",
    /// The field works, but has a successor.
    Deprecated = Warning "deprecated",
    /// The field is valid, but changes nothing in this spec.
    NoEffect = Warning "no-effect",
    /// Two settings contradict each other.
    Conflict = Error "conflict",
    /// A service needs another that the spec does not declare.
    MissingService = Error "missing-service",
    /// A rule in the service's descriptor refuses the value.
    ServiceRule = Error "service-rule",
    /// A rule in the service's descriptor advises against the value.
    ServiceAdvice = Warning "service-advice",
    /// The release is older than any that forgec supports.
    ReleaseTooOld = Error "release-too-old",
    /// The release is below the floor, and admitted only because it has not changed.
    ReleaseBelowFloor = Warning "release-below-floor",
    /// The release is newer than the service's descriptor, so the newest known layout is rendered.
    ReleaseUnknown = Warning "release-unknown",
    /// `extraConfig` sets an option that holds a secret or that another field controls.
    ProtectedOption = Error "protected-option",
    /// `extraConfig` replaces a value that forgec computes.
    OverriddenOption = Warning "overridden-option",
    /// A name that is derived from the plane's is too long for Kubernetes.
    NameTooLong = Error "name-too-long",
    /// The database logins together may open more connections than the server allows.
    TooManyConnections = Error "too-many-connections",
    /// A patch cannot be read, matches nothing, does not apply, or leaves an invalid object.
    Patch = Error "patch",
    /// A file under `services/` is wrong.
    Descriptor = Error "descriptor",
    /// The previous `forgec.lock` cannot be read, so the change cannot be judged.
    Lock = Error "lock",
    /// The change lowers a release. Schema migrations are not reversible.
    Downgrade = Error "downgrade",
    /// The change skips a release. OpenStack upgrades one release at a time.
    SkippedRelease = Error "skipped-release",
    /// The change alters something that stored data depends on.
    Frozen = Error "frozen",
    /// The change drops a service or an environment without saying so.
    Dropped = Error "dropped",
    /// The change removes a backend that holds data.
    StoreRemoved = Warning "store-removed",
    /// The change shortens the time for which something is kept.
    RetentionShrinks = Warning "retention-shrinks",
    /// An image override keeps a new release from taking effect.
    ImageHoldsRelease = Warning "image-holds-release",
    /// Two planes use one namespace of one cluster.
    NamespaceClaimed = Error "namespace-claimed",
    /// The change alters a service's release and its Flux stages at once. Flux could run the upgrade in the old order.
    GraphChange = Error "graph-change",
    /// The change upgrades a schema, and no backup is taken first.
    NoBackup = Warning "no-backup",
}
