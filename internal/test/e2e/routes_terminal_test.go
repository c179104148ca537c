package e2e

func terminalArea() area {
	return area{
		furnish: func(*victim) {},
		pages: []route{
			{"GET", "/cli", signedIn, ""},
			{"POST", "/cli", signedIn, "code=BCDF-GHJK"},
			{"POST", "/cli/answer", signedIn, "code=BCDF-GHJK&allow=true"},
			{"GET", "/cli/allowed", everyone, ""},
			{"GET", "/cli/denied", everyone, ""},
		},
		api: []route{
			{"POST", "/auth/cli", everyone, ""},
			{"POST", "/auth/cli/collect", everyone, ""},
			{"POST", "/auth/cli/refresh", everyone, ""},
			{"POST", "/auth/cli/logout", everyone, ""},
			{"GET", "/me/sign-in", signedIn, ""},
			{"GET", "/me/contexts", signedIn, ""},
			{"POST", "/me/cluster-tokens", signedIn, `{"cluster":"prod"}`},
		},
	}
}
