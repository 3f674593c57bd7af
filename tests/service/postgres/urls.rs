//! URLs and their TLS modes, beside libpq's reading of the same.

use super::*;
use crate::support::postgres::PASSWORD;

struct Site {
    postgres: Postgres,
    project: Project,
}

impl Site {
    fn new() -> Self {
        let (postgres, project) = (Postgres::new(), Project::new(&[("1_smith.json", SMITH)]));
        project.run(&format!("publish seeds --to {}", postgres.url())).expect(0, "revision 1");
        let stranger = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
        std::fs::write(postgres.path("wrong.pem"), stranger.cert.pem()).unwrap();
        Self { postgres, project }
    }

    /// `place` is a host and its parameters. `RIGHT` and `WRONG` stand for two authorities' files.
    fn expand(&self, text: &str) -> String {
        let file = |name| self.postgres.path(name).display().to_string();
        text.replace("RIGHT", &file("cert.pem")).replace("WRONG", &file("wrong.pem"))
    }

    fn url(&self, place: &str) -> String {
        let (host, parameters) = place.split_once('?').unwrap();
        self.expand(&format!("postgres://town:{PASSWORD}@{host}:{}/postgres?{parameters}", self.postgres.port))
    }

    fn variables(&self, text: &str) -> Vec<(String, String)> {
        text.split(' ')
            .filter_map(|it| it.split_once('='))
            .map(|(name, value)| (name.into(), self.expand(value)))
            .collect()
    }

    fn check(&self, place: &str, variables: &str) -> Run {
        Run::of(self.project.command(&["check", &self.url(place)]).envs(self.variables(variables)))
    }

    /// An empty refusal means that it connects.
    #[track_caller]
    fn assert_as_libpq(&self, place: &str, variables: &str, refusal: &str) {
        self.check(place, variables).expect(if refusal.is_empty() { 0 } else { 2 }, refusal);
        let connects =
            self.postgres.psql(&self.url(place)).envs(self.variables(variables)).args(["--command", ""]).output();
        assert_eq!(connects.unwrap().status.success(), refusal.is_empty(), "libpq, for {place} {variables}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn each_mode_lets_in_what_libpq_does() {
    let (site, untrusted) = (Site::new(), "not from an authority that is trusted");
    for (place, variables, refusal) in [
        ("localhost?sslmode=require", "", ""),
        ("127.0.0.1?sslmode=require&sslrootcert=RIGHT", "", ""),
        ("localhost?sslmode=require&sslrootcert=WRONG", "", untrusted),
        ("localhost?sslmode=require", "PGSSLROOTCERT=WRONG", untrusted),
        ("localhost?ssl=true&sslrootcert=WRONG", "", untrusted),
        ("localhost?sslmode=verify-ca&sslrootcert=WRONG", "SSL_CERT_FILE=RIGHT", untrusted),
        ("127.0.0.1?sslmode=verify-full&sslrootcert=RIGHT", "", "connect by a name that it has"),
        ("localhost?sslmode=verify-full&sslrootcert=missing.pem", "", "missing.pem"),
        ("localhost?", "PGSSLMODE=verify-full", untrusted),
        ("localhost?", "PGSSLMODE=verify_full", "the variable PGSSLMODE is none of"),
        ("localhost?sslmode=require", "PGSSLMODE=verify_full", ""),
        ("localhost?connect_timeout=soon", "", "`connect_timeout` is not a whole number"),
        ("localhost?sslmode=disable&channel_binding=require", "", "needs TLS"),
        ("localhost?gssencmode=require", "", "`gssencmode`"),
    ] {
        site.assert_as_libpq(place, variables, refusal);
    }
    for (kind, refused_mode) in [("hostssl", "disable"), ("hostnossl", "require")] {
        site.postgres.restart_with("data/pg_hba.conf", &format!("{kind} all all 127.0.0.1/32 scram-sha-256"));
        ["allow", "prefer"].iter().for_each(|mode| site.assert_as_libpq(&format!("localhost?sslmode={mode}"), "", ""));
        site.assert_as_libpq(&format!("localhost?sslmode={refused_mode}"), "", "pg_hba.conf");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn what_hosted_databases_put_in_a_url_connects_or_is_named() {
    let (site, public) = (Site::new(), "SSL_CERT_FILE=RIGHT");
    for (place, variables, code, words) in [
        ("localhost?connect_timeout=10&keepalives=1&target_session_attrs=read-write&channel_binding=prefer", "", 0, ""),
        ("localhost?sslrootcert=system", public, 0, ""),
        ("localhost?sslrootcert=system", "", 2, "not from an authority"),
        ("127.0.0.1?sslrootcert=system&sslmode=require", public, 2, "connect by a name"),
        ("localhost?sslmode=require&channel_binding=require", public, 0, ""),
        ("localhost?sslmode=require&channel_binding=require", "", 2, "`channel_binding=require` cannot be honoured"),
        ("localhost?sslmode=verify-full&sslrootcert=WRONG", public, 0, ""),
        ("localhost?sslcrl=revoked.pem", "", 2, "its `sslcrl` cannot be honoured"),
    ] {
        site.check(place, variables).expect(code, words);
    }
    let _replica =
        Server::start(site.project.command(&["serve", "--db", &site.url("localhost?application_name=eu%20west")]));
    assert_eq!(site.postgres.sql("SELECT count(*) > 1 FROM pg_stat_activity WHERE application_name = 'eu west'"), "t");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_certificate_of_the_first_version_gets_its_cause_and_cure() {
    let site = Site::new();
    // Before version 3.2, openssl has no flag for it, and makes one from a request.
    let script = "openssl req -x509v1 -key key.pem -subj /CN=localhost || \
                  openssl req -new -key key.pem -subj /CN=localhost | openssl x509 -req -signkey key.pem";
    let made = Run::of(Command::new("sh").args(["-c", script]).current_dir(site.postgres.path(""))).expect(0, "BEGIN");
    site.postgres.restart_with("cert.pem", &made.stdout);
    site.check("localhost?", "").expect(2, "X.509 v1").expect(2, "issue it again as v3");
    site.check("localhost?sslmode=disable", "").expect(0, "");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_role_that_may_only_read_can_check_and_export() {
    let site = Site::new();
    site.postgres.sql(&format!(
        "CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}'; GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader"
    ));
    site.postgres.sql("CREATE DATABASE empty");
    site.project.run(&format!("export {}", site.postgres.url().replace("//town:", "//reader:"))).expect(0, "brann");
    let empty = site.postgres.url().replace("/postgres?", "/empty?");
    site.project.run(&format!("check {empty}")).expect(2, "run `townclock publish`");
    assert_eq!(
        Run::of(site.postgres.psql(&empty).args(["--command", "SELECT to_regclass('leases') IS NULL"])).stdout,
        "t\n"
    );
}
