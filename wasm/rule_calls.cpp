// The calls that run, list and describe rules. js/engines/wasm/core/bindings.ts has the contracts.

#include <emscripten/emscripten.h>

#include <vector>

#include "core/threads/timeline.hpp"
#include "wasm/boundary.hpp"
#include "wasm/world_handle.hpp"

namespace precept {
namespace {

template <class... Numbers>
void add_to_reply(WorldHandle& handle, Numbers... numbers) {
  handle.reply_with({static_cast<double>(numbers)...});
}

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE double precept_tick(WorldHandle* handle, double dt) {
  return handle->call_capped([&] {
    handle->world.tick(dt);
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_run(WorldHandle* handle, RuleId rule) {
  return handle->call_capped([&] {
    handle->world.run(rule);
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_enable(WorldHandle* handle, RuleId rule, bool enabled) {
  return handle->call([&] {
    handle->world.enable(rule, enabled);
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_enabled(WorldHandle* handle, RuleId rule) {
  return handle->call([&] { return handle->world.enabled(rule); });
}

EMSCRIPTEN_KEEPALIVE double precept_set_rules(WorldHandle* handle) {
  return handle->call_capped([&] {
    RequestReader(handle->request).list(handle->numbers);
    handle->world.set_rules(handle->numbers);
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_withdraw(WorldHandle* handle) {
  return handle->call([&] {
    handle->world.withdraw();
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE double precept_explain(WorldHandle* handle) {
  return handle->call([&] {
    const std::vector<RuleReport> reports = handle->world.outline();
    handle->begin_reply();
    add_to_reply(*handle, reports.size());
    for (const RuleReport& report : reports) {
      add_to_reply(*handle, report.rule, report.stage, report.enabled, report.not_vectorised,
                   report.not_parallel, report.frames, report.visit, report.kept,
                   report.indexes.bits, report.sets.size());
      for (const RuleId set : report.sets) add_to_reply(*handle, set);
      add_to_reply(*handle, report.fusion, report.claims.size());
      for (const Claim& claim : report.claims) {
        add_to_reply(*handle, claim.cause, claim.alters, claim.uses, claim.keys.size());
        for (const std::uint32_t key : claim.keys) add_to_reply(*handle, key);
      }
      add_to_reply(*handle, report.waits.size());
      for (const auto& [waiter, conflict] : report.waits) {
        add_to_reply(*handle, waiter, conflict.rule, conflict.cause, conflict.definition);
      }
    }
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_stats(WorldHandle* handle) {
  return handle->call([&] {
    const double bytes = handle->account.bytes();
    const std::vector<RuleStats> rules = handle->world.stats();
    handle->begin_reply();
    add_to_reply(*handle, bytes, rules.size());
    for (const RuleStats& rule : rules) {
      add_to_reply(*handle, rule.rule, rule.runs, rule.matches, rule.evaluations,
                   rule.milliseconds);
    }
    return handle->send_reply();
  });
}

EMSCRIPTEN_KEEPALIVE double precept_timeline(WorldHandle* handle, bool records) {
  return guarded([&] {
    // Its room is off the account, so that recording cannot bring a world to its `maxMemory`.
    const Timeline& timeline = handle->world.timeline(records);
    return handle->call([&] {
      handle->begin_reply();
      add_to_reply(*handle, timeline.tick(), timeline.milliseconds(), timeline.tracks().size());
      for (const Timeline::Track& track : timeline.tracks()) {
        add_to_reply(*handle, track.dropped, track.spans.size());
        for (const auto& [label, start, end] : track.spans) {
          add_to_reply(*handle, label.rule, label.work, start, end);
        }
      }
      return handle->send_reply();
    });
  });
}

}  // extern "C"
}  // namespace precept
