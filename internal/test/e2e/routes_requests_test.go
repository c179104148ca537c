package e2e

func requestsArea() area {
	return area{
		furnish: func(v *victim) {
			v.create("request", "/me/requests", `{"grant_id":"{grant}","duration":"1h","reason":"zzvictim"}`)
			v.create("rule", "/tenants/me/rules",
				`{"group_id":"{group}","cluster":"zzvictim","role":"viewer","namespace":"*","at_once":"1h","per_day":"2h"}`)
		},
		pages: []route{
			{"GET", "/requests", signedIn, ""},
			{"POST", "/admin/grants/{grant}/start", admins, "starts_at=2099-01-01T00:00"},
			{"POST", "/admin/clusters/{cluster}/labels", admins, "labels=a%3Db"},
			{"GET", "/requests/all", overseers, ""},
			{"GET", "/requests/new?grant={grant}", signedIn, ""},
			{"POST", "/requests/new", signedIn, "grant={grant}&duration=1h&reason=x"},
			{"GET", "/requests/{request}", signedIn, ""},
			{"POST", "/requests/{request}/approve", admins, ""},
			{"POST", "/requests/{request}/deny", admins, ""},
			{"POST", "/requests/{request}/withdraw", signedIn, ""},
			{"GET", "/admin/rules", overseers, ""},
			{"GET", "/admin/rules/new", overseers, ""},
			{"POST", "/admin/rules/new", admins, ""},
			{"GET", "/admin/rules/{rule}", overseers, ""},
			{"POST", "/admin/rules/{rule}", admins, ""},
			{"POST", "/admin/rules/{rule}/delete", admins, ""},
			{"GET", "/admin/alerts", overseers, ""},
			{"POST", "/admin/alerts/seen", admins, ""},
			{"POST", "/admin/grants/{grant}/sign-off", admins, ""},
			{"POST", "/admin/settings/webhook", admins, ""},
			{"POST", "/admin/settings/webhook/test", admins, ""},
			{"POST", "/admin/settings/webhook/delete", admins, ""},
		},
		api: []route{
			{"GET", "/me/choices", signedIn, ""},
			{"GET", "/me/last-refusal", signedIn, ""},
			{"GET", "/me/covering-grants", signedIn, ""},
			{"GET", "/tenants/me/config", overseers, ""},
			{"POST", "/tenants/me/config", admins, "{}"},
			{"GET", "/config.schema.json", everyone, ""},
			{"GET", "/me/grants/{grant}/renewal", signedIn, ""},
			{"GET", "/me/rules", signedIn, ""},
			{"GET", "/me/requests", signedIn, ""},
			{"POST", "/me/requests", signedIn, `{"grant_id":"{grant}","duration":"1h","reason":"x"}`},
			{"GET", "/me/requests/{request}", signedIn, ""},
			{"DELETE", "/me/requests/{request}", signedIn, ""},
			{"GET", "/tenants/me/requests", overseers, ""},
			{"POST", "/tenants/me/requests/{request}/approve", admins, ""},
			{"POST", "/tenants/me/requests/{request}/deny", admins, ""},
			{"GET", "/tenants/me/rules", overseers, ""},
			{"POST", "/tenants/me/rules", admins, `{"group_id":"{group}","cluster":"prod","role":"viewer","namespace":"*",` +
				`"at_once":"1h","per_day":"2h"}`},
			{"PUT", "/tenants/me/rules/{rule}", admins, `{"group_id":"{group}","cluster":"a","role":"a","namespace":"a"}`},
			{"DELETE", "/tenants/me/rules/{rule}", admins, ""},
			{"GET", "/tenants/me/alerts", overseers, ""},
			{"POST", "/tenants/me/alerts/seen", admins, ""},
			{"POST", "/tenants/me/grants/{grant}/receipt/sign-off", admins, ""},
			{"GET", "/tenants/me/webhook", overseers, ""},
			{"PUT", "/tenants/me/webhook", admins, ""},
			{"DELETE", "/tenants/me/webhook", admins, ""},
			{"POST", "/tenants/me/webhook/test", admins, ""},
		},
	}
}
