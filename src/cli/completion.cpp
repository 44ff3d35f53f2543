// Each shell's script only passes the typed words to `gbench completion words`, so what is offered
// is always what this very binary takes.

#include "base/text.hpp"
#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/kernel_command.hpp"
#include "cli/run_options.hpp"
#include "cli/tree.hpp"
#include "gbench/errors.hpp"

#include <algorithm>

namespace gbench {
namespace {

constexpr std::string_view bash_script = R"script(_gbench() {
  local word lines words=()
  # bash makes three words of --name=value.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
    [[ $word == = ]] || words+=("$word")
  done
  [[ ${COMP_WORDS[COMP_CWORD]} == = ]] && words+=("")
  mapfile -t lines < <("${COMP_WORDS[0]/#\~/$HOME}" completion words -- "${words[@]}" 2>/dev/null)
  COMPREPLY=()
  if [[ ${lines[0]-} == :files ]]; then
    compopt -o default
  else
    COMPREPLY=("${lines[@]%%$'\t'*}")
  fi
}
complete -F _gbench gbench
)script";

constexpr std::string_view zsh_script = R"script(#compdef gbench
_gbench() {
  local -a lines
  lines=(${(f)"$(${~words[1]} completion words -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if [[ $lines[1] == :files ]]; then
    compset -P '--*='
    _files
  else
    lines=("${(@)lines/$'\t'/:}")
    _describe gbench lines
  fi
}
if [[ $funcstack[1] == _gbench ]]; then
  _gbench "$@"
else
  compdef _gbench gbench
fi
)script";

constexpr std::string_view fish_script = R"script(function __gbench_complete
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    set -l lines ($program completion words -- $words[2..-1] "$last" 2>/dev/null)
    if test "$lines[1]" = :files
        set -l option (string match -r -- '^--[^=]*=' "$last")
        for file in (__fish_complete_path (string replace -r -- '^--[^=]*=' '' "$last"))
            echo "$option$file"
        end
    else
        string join \n -- $lines
    end
end
complete -c gbench -f -a '(__gbench_complete)'
)script";

struct Offer {
  std::string word;
  std::string summary{};
};

const std::vector<Offer> any_file{{":files"}};

/// What the words so far have selected.
struct Place {
  Parameters parameters;
  std::vector<Offer> next_words{};
};

Place place_in_command(const Names& path) {
  Place place{{&options::help}};
  for (const Command& command : other_commands()) {
    const Names own = split(command.path, ' ');
    if (own.size() == 2 && path == Names{own[0]}) {
      place.next_words.push_back({own[1], command.summary});
    }
    if (path.size() < own.size() || !std::equal(own.begin(), own.end(), path.begin())) {
      continue;
    }
    std::ranges::copy(command.parameters, std::back_inserter(place.parameters));
    if (!contains(command.operands, "|")) {
      place.next_words = command.operands.empty() ? std::vector<Offer>{} : any_file;
    } else if (path.size() == own.size()) {
      for (const std::string& choice :
           split(command.operands.substr(1, command.operands.size() - 2), '|')) {
        place.next_words.push_back({choice});
      }
    }
  }
  return place;
}

Place place_of(const Catalogue& catalogue, Names path) {
  const auto commands = command_summaries();
  if (!path.empty() && std::ranges::any_of(commands, [&](const auto& command) {
        return command.first == path.front();
      })) {
    return place_in_command(path);
  }
  const bool is_all = path.size() > 1 && path.back() == "all";
  path.resize(path.size() - (is_all ? 1 : 0));
  Place place{path.empty() ? common_parameters() : run_parameters()};
  for (const Benchmark* benchmark :
       path.empty() ? Benchmarks{} : benchmarks_below(catalogue, path)) {
    std::ranges::copy(parameters_of(*benchmark), std::back_inserter(place.parameters));
  }
  for (const std::string& child : is_all ? Names{} : children_of(catalogue, path)) {
    place.next_words.push_back({child, summary_of(catalogue, path, child)});
  }
  if (path.empty()) {
    for (const auto& [word, summary] : commands) {
      place.next_words.push_back({word, summary});
    }
  } else if (!place.next_words.empty()) {
    place.next_words.push_back({"all", "Each of these in turn"});
  }
  return place;
}

/// Returns several parameters if the benchmarks below a path each have their own.
Parameters spelled(const Place& place, const std::string& word) {
  Parameters found;
  std::ranges::copy_if(place.parameters, std::back_inserter(found), [&](const Parameter* option) {
    return std::ranges::count(spellings(*option), word) > 0;
  });
  return found;
}

std::vector<Offer> values_of(const Parameters& options, const std::string& prefix) {
  std::vector<Offer> offers;
  for (const Parameter* option : options) {
    if (contains(" FILE DIR PROGRAM ", " " + option->placeholder + " ")) {
      return any_file;
    }
    for (const Choice& choice : option->choices) {
      offers.push_back({prefix + choice.name});
    }
  }
  return offers;
}

std::vector<Offer> options_of(const Place& place, const std::string& typed) {
  std::vector<Offer> offers;
  for (const Parameter* parameter : place.parameters) {
    for (const std::string& spelling : spellings(*parameter)) {
      const bool is_own_name = spelling == "--" + parameter->name;
      // Opposites and aliases would double the list, so they wait for their first letters.
      const bool is_idle = parameter->role == Role::run && spelling.starts_with("--no-");
      if (is_own_name || (typed.size() > 2 && spelling.starts_with("--") && !is_idle)) {
        offers.push_back({spelling, is_own_name ? parameter->help : "See --" + parameter->name});
      }
    }
  }
  return offers;
}

std::vector<Offer> offers_for(const Catalogue& catalogue, const Names& earlier,
                              const std::string& typed) {
  Names path;
  Place place = place_of(catalogue, path);
  Parameters option;
  int values_due = 0;
  std::optional<Benchmark> from_file;
  for (const std::string& word : earlier) {
    if (values_due > 0) {
      --values_due;
    } else if (word.starts_with('-')) {
      option = spelled(place, word);
      values_due = option.empty() || option[0]->type == Type::flag ? 0 : option[0]->arity;
    } else if (path == Names{"kernel"} && !kernel_file_among({word}).empty()) {
      from_file = benchmark_from_file(word);
      place = {each_name_once({run_parameters(), parameters_of(*from_file)})};
    } else {
      path.push_back(lower(word));
      place = place_of(catalogue, path);
    }
  }
  if (values_due > 0) {
    return values_of(option, "");
  }
  if (const std::size_t equals = typed.find('=');
      typed.starts_with("--") && equals != std::string::npos) {
    return values_of(spelled(place, typed.substr(0, equals)), typed.substr(0, equals + 1));
  }
  if (!typed.starts_with('-') && !place.next_words.empty()) {
    return place.next_words;
  }
  return options_of(place, typed);
}

int print_offers(const Invocation& call) {
  Names earlier = call.operands;
  const std::string typed = earlier.empty() ? "" : earlier.back();
  earlier.resize(earlier.empty() ? 0 : earlier.size() - 1);
  Names printed;
  std::string text;
  for (const auto& [word, summary] : offers_for(call.catalogue, earlier, typed)) {
    if ((word.starts_with(typed) || word == any_file.front().word) && !word.empty() &&
        std::ranges::count(printed, word) == 0) {
      printed.push_back(word);
      text += fmt::format("{}{}{}\n", word, summary.empty() ? "" : "\t", summary);
    }
  }
  Sink().write(text);
  return exit_code::success;
}

Command script_command(const std::string& shell, std::string_view script, const std::string& use) {
  return {.path = "completion " + shell,
          .summary = fmt::format("Print the script for {}, which `{}` loads", shell, use),
          .run = [script](const Invocation&) {
            Sink().write(script);
            return exit_code::success;
          }};
}

} // namespace

std::vector<Command> completion_commands() {
  return {script_command("bash", bash_script, "source <(gbench completion bash)"),
          script_command("zsh", zsh_script, "source <(gbench completion zsh)"),
          script_command("fish", fish_script, "gbench completion fish | source"),
          {.path = "completion words",
           .operands = "[WORD...]",
           .summary = "For those scripts: print what the last word may become",
           .example = "-- stream mc-calpin native --dt",
           .run = print_offers}};
}

} // namespace gbench
