-- Makes a mistake, mends it, follows a definition and renames a type, all through Neovim's own client.
local function wait_for(what, condition)
  assert(vim.wait(60000, condition, 10), "waited in vain for " .. what)
end

local function session()
  vim.cmd("edit main.crow")
  local buffer = vim.api.nvim_get_current_buf()
  local line = vim.fn.getline(9)
  vim.fn.setline(9, (line:gsub("names.push", "nmaes.push")))
  wait_for("a diagnostic", function() return #vim.diagnostic.get(buffer) == 1 end)
  assert(vim.diagnostic.get(buffer)[1].col + 1 == line:find("names.push"), "the column is wrong")

  local start = line:find("names.push") - 1
  vim.api.nvim_buf_set_text(buffer, 8, start + 1, 8, start + 3, { "am" })
  wait_for("the diagnostic to go", function() return #vim.diagnostic.get(buffer) == 0 end)

  vim.fn.cursor(1, 1)
  vim.fn.search("Square")
  vim.lsp.buf.definition()
  wait_for("the definition", function() return vim.fn.expand("%:t") == "shapes.crow" end)
  assert(vim.fn.expand("<cword>") == "Square", "the cursor is not on the definition")

  vim.lsp.buf.rename("Tile")
  wait_for("the rename", function() return vim.fn.expand("<cword>") == "Tile" end)
  vim.cmd("wall")
end

local passed, problem = pcall(session)
io.stderr:write(problem or "")
vim.cmd(passed and "qall!" or "cquit")
