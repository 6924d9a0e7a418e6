// A lesson's step as the page shows it: its words with their glossary terms, its question or exercise, and the way on.
#pragma once

#include "app/viewer/messages.h"
#include "app/viewer/session.h"

namespace gridlens::viewer {

/// Without any term marked.
Prose prose_of(const course::RichText& text, const picture::Theme& theme);

/// The buttons of the steps, which need no run.
Steps step_controls(Session& session, const picture::Theme& theme);
/// Adds the step's words. Call Session::follow() first.
void add_step_words(Steps& steps, Session& session, const picture::Theme& theme);

}  // namespace gridlens::viewer
