//! Finding the router of a repository that keeps it under another name than the usual one.

use super::suite::Suite;
use crate::config::RepoPath;
use crate::config::census::Census;
use crate::derive::{Project, router};

const WORKFLOWS: &str = ".github/workflows";

/// The workflow with the most groups that are named like test modules. Filters that mostly have
/// other names start other jobs than tests, and are no router.
pub fn likely_router(project: &Project, settings: &Census) -> Option<RepoPath> {
    let suite = Suite::load(project, settings).ok().filter(|it| it.groups.is_none())?;
    let routers = project.snapshot.under(WORKFLOWS).filter_map(|file| {
        let path = RepoPath::try_from(file.path.to_string()).ok()?;
        let groups = router::groups(project, &path).ok()??;
        let modules = groups.iter().filter(|group| suite.module(&group.name).is_some()).count();
        (modules > 1 && 2 * modules > groups.len()).then_some((modules, path))
    });
    routers.max().map(|(_, path)| path)
}
