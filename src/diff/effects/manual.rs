//! Lists the manual steps that a change needs, and says whether each comes before or after the merge.

use std::collections::{BTreeMap, BTreeSet};

use crate::compiler::emit::{self, Needs};
use crate::diff::change::{Action, Change};
use crate::diff::effect::{Effect, Kind, Subject};
use crate::diff::words::{code, listed};
use crate::diff::{Sides, Snapshot};
use crate::kubernetes::object::{Object, text};
use crate::model::Part;
use crate::platform::components::COMPONENTS;
use crate::platform::korc;

pub fn effects(sides: &Sides) -> Vec<Effect> {
    let step = |reason| Effect::new(Kind::Manual, Subject::environment(sides.name), reason);
    let (old, new) = (Needs::of(sides.old.objects()), Needs::of(sides.new.objects()));
    let mut effects: Vec<_> = components(&old, &new).into_iter().chain(images(sides)).map(step).collect();
    effects.extend(new_parts(sides, &old, &new).map(step));
    effects.extend(secrets(&old, &new));
    effects.extend(references(&old, &new));
    effects.extend(moved_secrets(sides).into_iter().map(step));
    effects.extend(openbao_members(sides).map(step));
    effects.extend(openbao(sides).into_iter().chain(flux(sides)).chain(unreadable(sides)).map(step));
    effects
}

fn components(old: &Needs, new: &Needs) -> Vec<String> {
    let added = new.to_install().filter(|component| old.components.iter().all(|known| known.part != component.part));
    added
        .map(|component| format!("Before the merge, install {}: {} or later", component.title, component.oldest))
        .collect()
}

fn new_parts(sides: &Sides, old: &Needs, new: &Needs) -> Option<String> {
    let added = COMPONENTS
        .iter()
        .map(|component| component.part)
        .filter(|part| new.is_supplied(*part) && !old.is_supplied(*part));
    let parts = listed(added.map(|part| code(part.name())), COMPONENTS.len());
    let doctor = code(&format!("forgec doctor {}", sides.name));
    (!parts.is_empty()).then(|| {
        format!("Before the merge, run {doctor}. The platform installs {parts}, and must leave out what the cluster already has")
    })
}

fn images(sides: &Sides) -> Option<String> {
    let images = &emit::images(sides.new.objects()) - &emit::images(sides.old.objects());
    let names = listed(images.iter().map(|image| code(image)), images.len());
    (!images.is_empty()).then(|| format!("Before the merge, if the nodes pull from a mirror, copy {names} to it"))
}

fn secrets(old: &Needs, new: &Needs) -> Vec<Effect> {
    let step = |(&(namespace, name), keys): (&(&str, &str), &BTreeSet<&str>)| {
        let before = old.secrets.get(&(namespace, name));
        let keys = before.map_or_else(|| keys.clone(), |known| keys - known);
        let (secret, words) = (code(&format!("{namespace}/{name}")), listed(keys.iter().map(|key| code(key)), 10));
        let task = match (before, keys.is_empty()) {
            (Some(_), true) => return None,
            (Some(_), false) => format!("add {words} to the Secret {secret}"),
            (None, true) => format!("create the Secret {secret}"),
            (None, false) => format!("create the Secret {secret} with {words}"),
        };
        let subject = Subject::named(format!("Secret/{namespace}/{name}"));
        Some(Effect::new(Kind::Manual, subject, format!("Before the merge, {task}")))
    };
    new.secrets.iter().filter_map(step).collect()
}

fn references(old: &Needs, new: &Needs) -> Vec<Effect> {
    let step = |(kind, namespace, name): &(&str, &str, &str)| {
        let shown = code(format!("{namespace}/{name}").trim_start_matches('/'));
        let subject = Subject::named(format!("{kind}/{namespace}/{name}"));
        Effect::new(Kind::Manual, subject, format!("Before the merge, see that the {kind} {shown} exists"))
    };
    new.others.difference(&old.others).map(step).collect()
}

/// If the new secret store lacks a password, a new one is generated. No database or user would accept that password.
fn moved_secrets(sides: &Sides) -> BTreeSet<String> {
    let new = secret_locations(sides.new);
    let step = |(secret, from): (_, String)| {
        let to = new.get(&secret).filter(|to| **to != from)?;
        Some(format!(
            "Before the merge, copy the plane's secrets from {from} to {to}, unless they are the same store, and run \
             {} against it. Otherwise its passwords and the backups of its keys stay behind",
            code(&format!("out/{}/openbao/apply.sh", sides.name))
        ))
    };
    secret_locations(sides.old).into_iter().filter_map(step).collect()
}

/// Describes where each PushSecret stores its value. The key is the PushSecret's namespace and name.
fn secret_locations(snapshot: &Snapshot) -> BTreeMap<(&str, &str), String> {
    let stores: Vec<_> = snapshot.of_kind("SecretStore").collect();
    let location = |push: &Object| {
        let reference = &push.body["spec"]["secretStoreRefs"][0];
        let is_referenced =
            |store: &&Object| (store.namespace(), store.name()) == (push.namespace(), text(&reference["name"]));
        match stores.iter().copied().find(is_referenced).map(|store| &store.body["spec"]["provider"]["vault"]) {
            Some(vault) => code(&format!("{}/{}", text(&vault["server"]), text(&vault["path"]))),
            None => format!("the {} {}", text(&reference["kind"]), code(text(&reference["name"]))),
        }
    };
    snapshot.of_kind("PushSecret").map(|push| ((push.namespace(), push.name()), location(push))).collect()
}

/// The pods of the platform's OpenBao are never restarted for a change, and each new pod is sealed.
fn openbao_members(sides: &Sides) -> Option<String> {
    let values = |snapshot: &Snapshot| {
        let release = snapshot.of_kind("HelmRelease").find(|release| release.name() == Part::Openbao.stage_name())?;
        Some(release.body["spec"]["values"].clone())
    };
    let setup = code(&format!("out/{}/openbao/setup.sh KEYS", sides.name));
    (values(sides.old)? != values(sides.new)?).then(|| {
        format!(
            "After the merge, run {setup}. Then delete OpenBao's old pods one at a time, and run it again after each"
        )
    })
}

/// Each cluster has one script, which both grants and revokes access. If it only revokes, it can wait until after the
/// merge, when nothing uses that access any more.
fn openbao(sides: &Sides) -> Vec<String> {
    let grants = |file: &Change| file.action == Action::Add || file.fields.iter().any(|field| field.after.is_some());
    let step = |script: &String| {
        let folder = script.strip_suffix("apply.sh")?;
        let belongs_to_script = |path: &str| path == script || path.starts_with(&format!("{folder}policies/"));
        let files: Vec<&Change> = sides
            .openbao_changes
            .iter()
            .filter(|change| change.subject.label.as_ref().is_some_and(|label| belongs_to_script(&label.name)))
            .collect();
        if files.is_empty() {
            return None;
        }
        // With the platform's OpenBao, `setup.sh` logs in and runs the script.
        let setup = format!("{folder}setup.sh");
        if sides.new.files.contains_key(&setup) {
            let when =
                if sides.old.files.contains_key(&setup) && files.into_iter().any(grants) { "Before" } else { "After" };
            return Some(format!("{when} the merge, run {}", code(&format!("out/{}/{setup} KEYS", sides.name))));
        }
        let run = format!("run {} as an OpenBao administrator", code(&format!("out/{}/{script}", sides.name)));
        Some(if files.into_iter().any(grants) {
            format!("Before the merge, {run}")
        } else {
            format!("After the merge, {run}, to revoke what is no longer used")
        })
    };
    sides.new.files.keys().filter_map(step).collect()
}

/// The cluster's owner writes one Kustomization by hand, and its path includes the environment's name.
fn flux(sides: &Sides) -> Option<String> {
    let (old, new) = (entry_path(sides.old, sides.old_name), entry_path(sides.new, sides.name));
    let readme = code(&format!("out/{}/README.md", sides.name));
    match (sides.old.files.is_empty(), sides.new.files.is_empty()) {
        (true, false) => Some(format!("After the merge, point Flux at {new}, as {readme} shows")),
        (false, true) => Some(format!(
            "After the merge, once every stage reports a missing path, {}delete the Kustomization that points at {old} \
             and those with the label {}. Until then the plane runs on. Its roles and secrets stay in OpenBao",
            korc_cleanup_step(sides.old).unwrap_or_default(),
            code(&format!("forgec.dev/plane={}", sides.old.plane().map(|plane| plane.namespace).unwrap_or_default()))
        )),
        _ if old != new => {
            Some(format!("After the merge, change the path of the Kustomization that points at {old} to {new}"))
        }
        _ => None,
    }
}

/// K-ORC can finish deleting an object only while Keystone answers, but Flux would delete both at the same time.
fn korc_cleanup_step(old: &Snapshot) -> Option<String> {
    let namespace = old.objects().find(|object| korc::OPERATOR.owns(object))?.namespace();
    let command = code(&format!("kubectl -n {namespace} delete openstack -l app.kubernetes.io/managed-by=forgec"));
    Some(format!("run {command} while Keystone still answers, and then "))
}

/// The path that the owner's Kustomization points at. It is relative to the root of the repository, in which the
/// project may be a subfolder.
fn entry_path(snapshot: &Snapshot, environment: &str) -> String {
    let folder = format!("out/{environment}/");
    let mut paths = snapshot.of_kind("Kustomization").map(|kustomization| text(&kustomization.body["spec"]["path"]));
    let project = paths.find_map(|path| path.rsplit_once(&folder));
    code(&format!("{}{folder}flux", project.map_or("", |(project, _)| project.trim_start_matches("./"))))
}

fn unreadable(sides: &Sides) -> Option<String> {
    let files = listed(sides.old.unreadable.iter().map(|path| code(&format!("out/{}/{path}", sides.old_name))), 3);
    (!files.is_empty()).then(|| {
        format!(
            "Before the merge, see what the cluster has in place of {files}. The base commit has no valid manifest \
             there, so Flux could not apply that stage, and this diff treats the object as absent"
        )
    })
}
