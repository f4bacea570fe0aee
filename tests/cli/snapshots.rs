//! The exact text of what each service runs with. After a deliberate change: `INSTA_UPDATE=always cargo test`.

use crate::support::{Project, built_in_services};

#[test]
fn each_service_has_its_pinned_deployment_and_config_in_each_release() {
    for (service, releases) in built_in_services() {
        for release in releases {
            let output = Project::full().release(&release).render();
            let deployment = &output.files[output.path("Deployment", &format!("cloud-{service}"))];
            insta::with_settings!({omit_expression => true, prepend_module_to_snapshot => false}, {
                insta::assert_snapshot!(format!("{service}-{release}-deployment"), deployment);
                insta::assert_snapshot!(format!("{service}-{release}-config"), output.config(&service));
            });
        }
    }
}
