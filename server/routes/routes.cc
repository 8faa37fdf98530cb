#include "server/routes/routes.h"

#include <array>

#include "server/routes/asset_routes.h"
#include "server/routes/batch_routes.h"
#include "server/routes/compare_route.h"
#include "server/routes/explain_route.h"
#include "server/routes/inspect_route.h"
#include "server/routes/job_routes.h"
#include "server/routes/playground_route.h"
#include "server/routes/render_route.h"
#include "server/routes/status_routes.h"

namespace rasterd {
namespace {

constexpr std::array kRoutes = {
    Route{"POST", "/v1/render", Route::Thread::kRender, HandleRender},
    Route{"POST", "/v1/inspect", Route::Thread::kRender, HandleInspect},
    Route{"POST", "/v1/explain", Route::Thread::kRender, HandleExplain},
    Route{"POST", "/v1/compare", Route::Thread::kRender, HandleCompare},
    Route{"POST", "/v1/assets", Route::Thread::kStorage, HandlePutAsset},
    Route{"GET", "/v1/assets", Route::Thread::kStorage, HandleListAssets},
    Route{"GET", "/v1/assets/{id}", Route::Thread::kStorage, HandleGetAsset},
    Route{"DELETE", "/v1/assets/{id}", Route::Thread::kStorage, HandleDeleteAsset},
    Route{"POST", "/v1/jobs", Route::Thread::kStorage, HandleSubmitJob},
    Route{"GET", "/v1/jobs", Route::Thread::kStorage, HandleListJobs},
    Route{"GET", "/v1/jobs/{id}", Route::Thread::kStorage, HandleGetJob},
    Route{"DELETE", "/v1/jobs/{id}", Route::Thread::kStorage, HandleDeleteJob},
    Route{"GET", "/v1/jobs/{id}/outputs.zip", Route::Thread::kStorage, HandleGetJobOutputs},
    Route{"GET", "/v1/jobs/{id}/outputs/{name...}", Route::Thread::kStorage, HandleGetOutput},
    Route{"POST", "/v1/batches", Route::Thread::kStorage, HandleSubmitBatch},
    Route{"GET", "/v1/batches/{id}", Route::Thread::kStorage, HandleGetBatch},
    Route{"DELETE", "/v1/batches/{id}", Route::Thread::kStorage, HandleDeleteBatch},
    Route{"GET", "/v1/batches/{id}/outputs.zip", Route::Thread::kStorage, HandleGetBatchOutputs},
    Route{"GET", "/metrics", Route::Thread::kProbe, HandleMetrics},
    Route{"GET", "/openapi.json", Route::Thread::kIo, HandleOpenApi},
    Route{"GET", "/readyz", Route::Thread::kProbe, HandleReady, Route::Access::kOpen},
    Route{"GET", "/v1/schema", Route::Thread::kIo, HandleSchema},
    Route{"GET", "/healthz", Route::Thread::kIo, HandleHealth, Route::Access::kOpen},
    Route{"GET", "/", Route::Thread::kIo, HandlePlayground, Route::Access::kOpen},
    Route{"GET", "/playground/{name}", Route::Thread::kIo, HandlePlayground, Route::Access::kOpen},
};

}  // namespace

std::span<const Route> AllRoutes() { return kRoutes; }

}  // namespace rasterd
