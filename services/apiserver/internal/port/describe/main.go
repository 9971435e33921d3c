// Command describe prints the API's OpenAPI document, from which the dashboard's client is generated.
package main

import (
	"log"
	"os"

	_ "github.com/kedge-cd/kedge/pkg/api/accountpb"
	_ "github.com/kedge-cd/kedge/pkg/api/applicationpb"
	_ "github.com/kedge-cd/kedge/pkg/api/applicationsetpb"
	_ "github.com/kedge-cd/kedge/pkg/api/certificatepb"
	_ "github.com/kedge-cd/kedge/pkg/api/clusterpb"
	_ "github.com/kedge-cd/kedge/pkg/api/gpgkeypb"
	_ "github.com/kedge-cd/kedge/pkg/api/kedgepb"
	_ "github.com/kedge-cd/kedge/pkg/api/notificationpb"
	_ "github.com/kedge-cd/kedge/pkg/api/projectpb"
	_ "github.com/kedge-cd/kedge/pkg/api/repocredspb"
	_ "github.com/kedge-cd/kedge/pkg/api/repositorypb"
	_ "github.com/kedge-cd/kedge/pkg/api/sessionpb"
	_ "github.com/kedge-cd/kedge/pkg/api/versionpb"
	"github.com/kedge-cd/kedge/services/apiserver/internal/port"
)

func main() {
	if err := port.Describe(os.Stdout); err != nil {
		log.Fatal(err)
	}
}
