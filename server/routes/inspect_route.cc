#include "server/routes/inspect_route.h"

#include "proto/report/inspect.h"
#include "server/http/service.h"
#include "server/render/submission_run.h"
#include "server/routes/bodies.h"
#include "server/routes/within_limits.h"

namespace rasterd {

HttpResponse HandleInspect(const HttpRequest& request) {
  return AnswerWithinLimits(request, [&](Reservation& reservation) {
    const Submission submission = ReadSubmission(request, request.query);
    const SubmissionRun run(request.service->state, submission, reservation);
    return JsonResponse(Inspect(run.Scene(), run).json);
  });
}

}  // namespace rasterd
