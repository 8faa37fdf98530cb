#include "server/routes/inspect_route.h"

#include "proto/report/inspect.h"
#include "server/http/service.h"
#include "server/render/submission_source.h"
#include "server/routes/bodies.h"

namespace rasterd {

HttpResponse HandleInspect(const HttpRequest& request) {
  const Submission submission = ReadSubmission(request, request.query);
  ServiceState& state = request.service->state;
  Reservation reservation(state.memory, Reservation::Use::kRequest);
  const SubmissionSource work(state, submission, reservation);
  return JsonResponse(Inspect(work.Scene(), work).json);
}

}  // namespace rasterd
