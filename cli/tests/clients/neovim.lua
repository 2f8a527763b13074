-- Works in the example as a user would. The argument is the set-up that users copy.
dofile(arg[1])

local PATIENCE = 300000
local function await(what, holds)
  assert(vim.wait(PATIENCE, holds, 20), 'never: ' .. what)
end

local messages, progress = {}, {}
vim.lsp.handlers['window/showMessage'] = function(_, shown)
  print(shown.message)
  table.insert(messages, shown.message)
end
vim.api.nvim_create_autocmd('LspProgress', { callback = function(event) table.insert(progress, event.data.params) end })

local function hinted_lines()
  local lines = vim.tbl_map(function(hint) return hint.lnum + 1 end, vim.diagnostic.get(0))
  table.sort(lines)
  return table.concat(lines, ' ')
end

local function outcome_of(act)
  local count = #messages
  act()
  await('a message', function() return #messages > count end)
  return messages[#messages]
end

local function act_on(line)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  return outcome_of(function() vim.lsp.buf.code_action({ apply = true }) end)
end

vim.cmd.edit('src/main/java/com/acme/bank/Account.java')
await('the hints', function() return hinted_lines() == '11 19 28 50' end)
local client, document = vim.lsp.get_clients({ name = 'throwline' })[1], { uri = vim.uri_from_bufnr(0) }
local function ask(method, params)
  return client:request_sync(method, vim.tbl_extend('keep', params, { textDocument = document }), PATIENCE).result
end

local hint, text = vim.diagnostic.get(0, { lnum = 18 })[1], vim.fn.getline(19)
assert(text:find('😀') and text:sub(hint.col + 1, hint.end_col):match('^throw .*;$'), vim.inspect(hint))
assert(hint.severity == vim.diagnostic.severity.HINT)
assert(ask('textDocument/hover', { position = { line = 18, character = 30 } }).contents.value:find('amount <= 0', 1, true))
assert(act_on(19):find('added .* to src/test/java/com/acme/bank/AccountTest.java'))

-- A throw that was only just typed, while the test file is unsaved too.
vim.api.nvim_buf_set_lines(0, 7, 7, true, { '    public void fee(int x) { if (x > 77) throw new ArithmeticException("é"); }' })
await('the hints move', function() return hinted_lines() == '12 20 29 51' end)
assert(act_on(8):find('added fee'))
assert(vim.iter(progress):any(function(step) return step.value.message == 'Compiling the unsaved text' end))

vim.cmd.wall()
await('the hint of the tested throw goes', function() return hinted_lines() == '12 29 51' end)

-- Cancelled from the request, and from the progress bar.
local command = ask('textDocument/codeLens', {})[1].command
for _, cancel in ipairs({
  function(id) client:notify('$/cancelRequest', { id = id }) end,
  function() client:notify('window/workDoneProgress/cancel', { token = 'mine' }) end,
}) do
  local params = { command = command.command, arguments = command.arguments, workDoneToken = 'mine' }
  local _, id = client:request('workspace/executeCommand', params, function() end)
  cancel(id)
end

vim.cmd.edit('src/main/java/com/acme/bank/Money.java')
document = { uri = vim.uri_from_bufnr(0) }
await('the hints of another file', function() return hinted_lines() == '11 16' end)
assert(#messages == 2, 'a cancelled request went on')
local lens = ask('textDocument/codeLens', {})[1]
assert(outcome_of(function() client:exec_cmd(lens.command) end):find('MoneyTest.java'))
vim.cmd.wall()
vim.cmd.qall()
