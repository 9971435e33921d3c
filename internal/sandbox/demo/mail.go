package main

const mailTips = `
Each deployment, failure and guarded deletion sends a mail, which Mailpit keeps:

  %[1]s/view/latest.txt  # the newest; with micromamba, the inbox is at %[1]s
`

func demoNotifications(site string) map[string]string {
	return map[string]string{
		"context": "argocdUrl: " + site,
		"subscriptions": `
- recipients: ["email:platform-team@kedge.invalid"]
  triggers: [on-deployed, on-sync-failed, on-sync-status-unknown, on-health-degraded, on-deletion-guarded, on-circuit-breaker-open]`,
	}
}
