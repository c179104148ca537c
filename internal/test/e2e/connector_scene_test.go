package e2e

import (
	"flag"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/kube/connector"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
)

var everyTunnel = flag.Bool("connector.all", false,
	"run all of the gateway's tests through a connector, on its own replica and on another")

// connectionOf is how a test's scene reaches its cluster: "connector", "peer" for a connector on another replica, or
// "" for directly.
func connectionOf(t *testing.T) string {
	rest, tunnelled := strings.CutPrefix(t.Name(), "TestTheGatewayWorksThroughAConnector/")
	if connection, _, _ := strings.Cut(rest, "/"); tunnelled {
		return connection
	}
	return ""
}

func TestTheGatewayWorksThroughAConnector(t *testing.T) {
	t.Parallel()
	tests := map[string][]func(*testing.T){
		"connector": {
			TestARefusedUpgradeLeavesNoTunnel, TestOnlyTheUpgradeThatWasAskedForIsMade, TestRedirectsStayOnTheGateway,
			TestThePathCheckedIsThePathSent, TestNoHeaderRemovesOrAddsAnIdentity, TestACutShellSaysWhy,
		},
		"peer": {
			TestKubectlStreamsOverBothProtocols, TestAWatchIsNotBuffered, TestASlowUploadDoesNotOutliveItsGrant,
			TestWatchesShareAConnectionAndAStalledOneHoldsUpNoOther, TestBodiesPassUntouchedAndABrokenOneIsNotPassedAsWhole,
			TestAHalfClosedTunnelStillAnswersAndClosesWithTheFarSide, TestWritesUseHTTP1AndSurviveAClusterThatDropsConnections,
		},
	}
	if *everyTunnel {
		all := slices.Concat(tests["connector"], tests["peer"], []func(*testing.T){
			TestNoCookiePassesEitherWay, TestHelmInstallsUpgradesAndShowsTheNotice, TestActingAsSomeoneElseIsRefusedInOneLine,
			TestWithoutAGrantOnlyDiscoveryReachesTheCluster, TestOnlyAnAdminOfTheNamespaceMintsServiceAccountTokens,
			TestAClusterRequestIsAuditedWithItsAnswerAndTheClustersOwnID, TestEveryReplicaFollowsGrantsAndRevokes,
			TestCodeInTheProcessTakesTheSamePathWithSomeOfTheGrants, TestKubectlWarnsInTheLastHourAndIsRefusedAfterIt,
			TestTheClustersOwnWarningsStay, TestAShellIsWarnedExtendedAndCutWithTheReason,
			TestASPDYShellIsWarnedAndCutWithTheReason,
			TestALargeCopyIsUnharmedByNotices, TestQuietStreamsOutliveTheHeaderTimeOut, TestStreamsAreCutWhenTheirGrantStops,
			TestAStreamThatOtherGrantsAllowStaysOpen, TestTheClusterDecidesWhichStreamsTheRemainingGrantsAllow,
			TestAStreamIsCutWhenTheClusterDoesNotSayThatItMayStay, TestStreamsAreCutWithTheirTokenAccountOrCluster,
			TestStoppingClosesStreamsAndStoresTheirAudit, TestBindingsAreMadeRepairedAndPruned,
			TestAGrantSaysWhyItIsNotInPlaceUntilItIs, TestABindingThatKeepsAccessIsFlaggedOnceAndLeftAlone,
			TestADoubledPrefixAndATokenInASubprotocolAreTaken, TestARefusedImpersonationIsKnownWhateverItsWording,
		})
		tests["connector"], tests["peer"] = all, all
	}
	for connection, chosen := range tests {
		for _, test := range chosen {
			_, name, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name(), "e2e.Test")
			t.Run(connection+"/"+name, test)
		}
	}
}

// newConnectorScene is a kubeScene whose cluster waits for a connector, with the settings for one.
func newConnectorScene(t *testing.T, curfew *harness.Curfew) (*kubeScene, connector.Config) {
	t.Helper()
	s := &kubeScene{curfew: curfew, pod: newPod(t), admin: curfew.Workspace("acme")}
	s.pods = "/api/v1/namespaces/" + s.pod.Namespace + "/pods"
	ticket := s.admin.AddConnectorCluster("prod").Connector
	s.ana = s.admin.Colleague("ana@acme.example", actor.Member)
	s.kubeUser = newKubeUser(t, s.ana.Kubeconfig(), s.pod.Namespace)
	return s, harness.ConnectorConfig(t, ticket, gatewayKubeconfig(t))
}

func gatewayKubeconfig(t *testing.T) string {
	return kubecluster.Kubeconfig(sharedCluster(t).URL, sharedCluster(t).CA, gatewayCredential(t))
}

func (s *kubeScene) clusterPath() string { return "/tenants/me/clusters/" + s.cluster().ID.String() }

// newToken gives the settings of a connector with the cluster's next token.
func (s *kubeScene) newToken(kubeconfig string) connector.Config {
	made := harness.Decode[harness.Ticketed](s.admin.Create(s.clusterPath()+"/connector-token", ""))
	return harness.ConnectorConfig(s.t, made.Connector, kubeconfig)
}

func (s *kubeScene) write() harness.Response {
	return s.post("/api/v1/namespaces/"+s.namespace+"/configmaps", `{"metadata":{"generateName":"w-"}}`)
}

func (s *kubeScene) awaitConnectors(count int) {
	s.t.Helper()
	harness.Eventually(s.t, fmt.Sprint(count, " connectors"), func() bool { return len(s.cluster().Connectors) == count })
}

func awaitLog(t *testing.T, log *harness.Log, text string) {
	t.Helper()
	harness.Eventually(t, "the log to say "+text, func() bool { return strings.Contains(log.String(), text) })
}
