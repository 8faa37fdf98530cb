#include "server/http/inspect_route.h"

#include "proto/inspect.h"
#include "server/http/bodies.h"
#include "server/http/service.h"
#include "server/jobs/work.h"

namespace rasterd {

HttpResponse HandleInspect(const HttpRequest& request, const std::stop_token& stop) {
  const Submission submission = ReadSubmission(request, request.query);
  Workshop& workshop = request.service->workshop;
  Reservation reservation(workshop.memory, Reservation::Use::kRequest);
  const Work work(workshop, submission, reservation);
  return JsonResponse(Inspect(work.Scene(), work, stop).json);
}

}  // namespace rasterd
