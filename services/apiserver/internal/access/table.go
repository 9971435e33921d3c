package access

// Level is who may call an RPC.
type Level int

const (
	// Permitted callers have the row's permission on the object, which the handler names.
	Permitted Level = iota
	// SignedIn is anyone with a valid token, and the anonymous user if there is one.
	SignedIn
	// Public is anyone.
	Public
	// Unbuilt RPCs tell those who are signed in that they are Unimplemented.
	Unbuilt
)

// Rule is a row of the table.
type Rule struct {
	Level            Level
	Resource, Action string
	// Changes puts the call in the audit log.
	Changes bool
}

func read(resource, action string) Rule { return Rule{Resource: resource, Action: action} }

func change(resource, action string) Rule {
	return Rule{Resource: resource, Action: action, Changes: true}
}

// own waives the permission for the caller's own account.
func own(rule Rule) Rule {
	rule.Level = SignedIn
	return rule
}

// Table declares every RPC's permission. One with no row cannot be called.
var Table = map[string]Rule{
	"/version.VersionService/Version": {Level: Public},

	"/cluster.SettingsService/Get":        {Level: Public},
	"/cluster.SettingsService/GetPlugins": {Level: SignedIn},

	"/session.SessionService/GetUserInfo": {Level: Public},
	"/session.SessionService/Create":      {Level: Public, Changes: true},
	"/session.SessionService/Delete":      {Level: Public, Changes: true},

	"/account.AccountService/CanI":           {Level: SignedIn},
	"/account.AccountService/ListAccounts":   own(read("accounts", "get")),
	"/account.AccountService/GetAccount":     own(read("accounts", "get")),
	"/account.AccountService/UpdatePassword": own(change("accounts", "update")),
	"/account.AccountService/CreateToken":    own(change("accounts", "update")),
	"/account.AccountService/DeleteToken":    own(change("accounts", "update")),

	"/application.ApplicationService/List":                      read("applications", "get"),
	"/application.ApplicationService/ListResourceEvents":        read("applications", "get"),
	"/application.ApplicationService/Watch":                     read("applications", "get"),
	"/application.ApplicationService/Get":                       read("applications", "get"),
	"/application.ApplicationService/GetApplicationSyncWindows": read("applications", "get"),
	"/application.ApplicationService/RevisionMetadata":          read("applications", "get"),
	"/application.ApplicationService/RevisionChartDetails":      read("applications", "get"),
	"/application.ApplicationService/GetOCIMetadata":            read("applications", "get"),
	"/application.ApplicationService/GetManifests":              read("applications", "get"),
	"/application.ApplicationService/GetManifestsWithFiles":     read("applications", "get"),
	"/application.ApplicationService/ManagedResources":          read("applications", "get"),
	"/application.ApplicationService/ServerSideDiff":            read("applications", "get"),
	"/application.ApplicationService/ResourceTree":              read("applications", "get"),
	"/application.ApplicationService/WatchResourceTree":         read("applications", "get"),
	"/application.ApplicationService/GetResource":               read("applications", "get"),
	"/application.ApplicationService/ListResourceActions":       read("applications", "get"),
	"/application.ApplicationService/ListLinks":                 read("applications", "get"),
	"/application.ApplicationService/ListResourceLinks":         read("applications", "get"),
	"/application.ApplicationService/PodLogs":                   read("logs", "get"),
	"/application.ApplicationService/Create":                    change("applications", "create"),
	"/application.ApplicationService/Update":                    change("applications", "update"),
	"/application.ApplicationService/UpdateSpec":                change("applications", "update"),
	"/application.ApplicationService/Patch":                     change("applications", "update"),
	"/application.ApplicationService/PatchResource":             change("applications", "update"),
	"/application.ApplicationService/Delete":                    change("applications", "delete"),
	"/application.ApplicationService/DeleteResource":            change("applications", "delete"),
	"/application.ApplicationService/Sync":                      change("applications", "sync"),
	"/application.ApplicationService/Rollback":                  change("applications", "sync"),
	"/application.ApplicationService/TerminateOperation":        change("applications", "sync"),
	"/application.ApplicationService/RunResourceAction":         change("applications", "action"),
	"/application.ApplicationService/RunResourceActionV2":       change("applications", "action"),

	"/applicationset.ApplicationSetService/Get":                read("applicationsets", "get"),
	"/applicationset.ApplicationSetService/List":               read("applicationsets", "get"),
	"/applicationset.ApplicationSetService/ResourceTree":       read("applicationsets", "get"),
	"/applicationset.ApplicationSetService/ListResourceEvents": read("applicationsets", "get"),
	"/applicationset.ApplicationSetService/Watch":              read("applicationsets", "get"),
	"/applicationset.ApplicationSetService/Generate":           read("applicationsets", "create"),
	"/applicationset.ApplicationSetService/Create":             change("applicationsets", "create"),
	"/applicationset.ApplicationSetService/Delete":             change("applicationsets", "delete"),

	"/project.ProjectService/List":                read("projects", "get"),
	"/project.ProjectService/Get":                 read("projects", "get"),
	"/project.ProjectService/GetDetailedProject":  read("projects", "get"),
	"/project.ProjectService/GetGlobalProjects":   read("projects", "get"),
	"/project.ProjectService/ListEvents":          read("projects", "get"),
	"/project.ProjectService/GetSyncWindowsState": read("projects", "get"),
	"/project.ProjectService/ListLinks":           read("projects", "get"),
	"/project.ProjectService/Create":              change("projects", "create"),
	"/project.ProjectService/Update":              change("projects", "update"),
	"/project.ProjectService/CreateToken":         change("projects", "update"),
	"/project.ProjectService/DeleteToken":         change("projects", "update"),
	"/project.ProjectService/Delete":              change("projects", "delete"),

	"/repository.RepositoryService/List":                  read("repositories", "get"),
	"/repository.RepositoryService/ListRepositories":      read("repositories", "get"),
	"/repository.RepositoryService/Get":                   read("repositories", "get"),
	"/repository.RepositoryService/ListRefs":              read("repositories", "get"),
	"/repository.RepositoryService/ListOCITags":           read("repositories", "get"),
	"/repository.RepositoryService/ListApps":              read("repositories", "get"),
	"/repository.RepositoryService/GetAppDetails":         read("repositories", "get"),
	"/repository.RepositoryService/GetHelmCharts":         read("repositories", "get"),
	"/repository.RepositoryService/ValidateAccess":        read("repositories", "create"),
	"/repository.RepositoryService/Create":                change("repositories", "create"),
	"/repository.RepositoryService/CreateRepository":      change("repositories", "create"),
	"/repository.RepositoryService/Update":                change("repositories", "update"),
	"/repository.RepositoryService/UpdateRepository":      change("repositories", "update"),
	"/repository.RepositoryService/Delete":                change("repositories", "delete"),
	"/repository.RepositoryService/DeleteRepository":      change("repositories", "delete"),
	"/repository.RepositoryService/GetWrite":              {Level: Unbuilt},
	"/repository.RepositoryService/ListWriteRepositories": {Level: Unbuilt},
	"/repository.RepositoryService/CreateWriteRepository": {Level: Unbuilt},
	"/repository.RepositoryService/UpdateWriteRepository": {Level: Unbuilt},
	"/repository.RepositoryService/DeleteWriteRepository": {Level: Unbuilt},
	"/repository.RepositoryService/ValidateWriteAccess":   {Level: Unbuilt},

	"/repocreds.RepoCredsService/ListRepositoryCredentials":        read("repositories", "get"),
	"/repocreds.RepoCredsService/CreateRepositoryCredentials":      change("repositories", "create"),
	"/repocreds.RepoCredsService/UpdateRepositoryCredentials":      change("repositories", "update"),
	"/repocreds.RepoCredsService/DeleteRepositoryCredentials":      change("repositories", "delete"),
	"/repocreds.RepoCredsService/ListWriteRepositoryCredentials":   {Level: Unbuilt},
	"/repocreds.RepoCredsService/CreateWriteRepositoryCredentials": {Level: Unbuilt},
	"/repocreds.RepoCredsService/UpdateWriteRepositoryCredentials": {Level: Unbuilt},
	"/repocreds.RepoCredsService/DeleteWriteRepositoryCredentials": {Level: Unbuilt},

	"/cluster.ClusterService/List":            read("clusters", "get"),
	"/cluster.ClusterService/Get":             read("clusters", "get"),
	"/cluster.ClusterService/Create":          change("clusters", "create"),
	"/cluster.ClusterService/Update":          change("clusters", "update"),
	"/cluster.ClusterService/RotateAuth":      change("clusters", "update"),
	"/cluster.ClusterService/InvalidateCache": change("clusters", "update"),
	"/cluster.ClusterService/Delete":          change("clusters", "delete"),

	"/certificate.CertificateService/ListCertificates":  read("certificates", "get"),
	"/certificate.CertificateService/CreateCertificate": change("certificates", "create"),
	"/certificate.CertificateService/DeleteCertificate": change("certificates", "delete"),

	"/gpgkey.GPGKeyService/List":   read("gpgkeys", "get"),
	"/gpgkey.GPGKeyService/Get":    read("gpgkeys", "get"),
	"/gpgkey.GPGKeyService/Create": change("gpgkeys", "create"),
	"/gpgkey.GPGKeyService/Delete": change("gpgkeys", "delete"),

	"/notification.NotificationService/ListTriggers":  {Level: SignedIn},
	"/notification.NotificationService/ListServices":  {Level: SignedIn},
	"/notification.NotificationService/ListTemplates": {Level: SignedIn},

	"/kedge.v1.ApplicationService/ListSummaries":      read("applications", "get"),
	"/kedge.v1.ApplicationService/WatchSummaries":     read("applications", "get"),
	"/kedge.v1.ApplicationService/GetGraph":           read("applications", "get"),
	"/kedge.v1.ApplicationService/Explain":            read("applications", "get"),
	"/kedge.v1.ApplicationService/CompareDeployments": read("applications", "get"),
	"/kedge.v1.ApplicationService/ListVersions":       read("applications", "get"),
	"/kedge.v1.ApplicationService/Approve":            change("applications", "update"),
	"/kedge.v1.ApplicationService/Release":            change("applications", "sync"),
	"/kedge.v1.ApplicationService/UpdateIfUnchanged":  change("applications", "update"),
	"/kedge.v1.ApplicationSetService/ApproveDeletion": change("applicationsets", "update"),
	"/kedge.v1.ApplicationSetService/UpdateSet":       change("applicationsets", "create"),
	"/kedge.v1.ConnectionService/GetConnection":       read("repositories", "update"),
	"/kedge.v1.ConnectionService/UpdateConnection":    change("repositories", "update"),
	"/kedge.v1.ConnectionService/TestConnection":      read("repositories", "create"),
	"/kedge.v1.LocalAccountService/CreateAccount":     change("accounts", "update"),
	"/kedge.v1.LocalAccountService/UpdateAccount":     change("accounts", "update"),
	"/kedge.v1.LocalAccountService/DeleteAccount":     change("accounts", "update"),
	"/kedge.v1.PolicyService/Decide":                  own(read("accounts", "get")),

	"/terminal": change("exec", "create"),
}
